#include "client/replay/game_setup.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "playvane/v1/ops_service.pb.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {

absl::StatusOr<ServedGame> DefineGameIfAbsent(
    OpsCaller& ops, const std::string& id,
    const std::function<absl::StatusOr<v1::Game>()>& define) {
  v1::GetGameRequest get;
  get.set_game(id);
  v1::GetGameResponse stored;
  absl::Status status = ops.Call("GetGame", get, stored);
  if (absl::IsNotFound(status)) {
    PV_ASSIGN(v1::Game definition, define());
    v1::PutGameRequest put;
    *put.mutable_game() = definition;
    put.set_expected_revision(0);
    v1::PutGameResponse response;
    status = ops.Call("PutGame", put, response);
    if (status.ok()) return ServedGame{std::move(definition), /*created=*/true};
    if (absl::IsAborted(status)) status = ops.Call("GetGame", get, stored);
  }
  PV_TRY(status);
  return ServedGame{stored.game()};
}

absl::Status DefineSampleGame(OpsCaller& ops, const v1::Game& sample) {
  PV_ASSIGN(const ServedGame served, DefineGameIfAbsent(ops, sample.id(), [&] { return sample; }));
  for (const std::string& type : sample.action_types()) {
    if (absl::c_linear_search(served.game.action_types(), type)) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("the server has another game called ", Quoted(sample.id()),
                     ", which lacks the action type ", Quoted(type), ". It was left as it is"));
  }
  return absl::OkStatus();
}

absl::StatusOr<GameSetup> SetUpGame(const Traffic& traffic, const ReplayOptions& options,
                                    OpsCaller& ops) {
  for (const std::string& name : {options.game, options.session_prefix}) {
    if (!utf8::is_valid(name.begin(), name.end())) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " is not UTF-8"));
    }
  }
  PV_ASSIGN(const ServedGame served,
            DefineGameIfAbsent(ops, options.game, [&] { return traffic.Define(options); }));
  const v1::Game& game = served.game;
  GameSetup setup{.defined = served.created};
  for (const std::string& type : options.neutral_types) {
    const auto is_type = [&](const std::string& name) {
      return absl::EqualsIgnoreCase(name, type);
    };
    if (absl::c_none_of(game.neutral_types(), is_type)) {
      return absl::FailedPreconditionError(
          absl::StrCat("the game is already defined, and not with ", Quoted(type),
                       " as neutral; change its definition, or use another --game"));
    }
  }

  absl::flat_hash_set<std::string> named(game.action_types().begin(), game.action_types().end());
  named.insert(game.neutral_types().begin(), game.neutral_types().end());
  setup.unmapped_types = traffic.Types();
  setup.types = setup.unmapped_types.size();
  std::erase_if(setup.unmapped_types,
                [&](const std::string& type) { return named.contains(type); });
  return setup;
}

}  // namespace playvane
