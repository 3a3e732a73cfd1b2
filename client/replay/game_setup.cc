#include "client/replay/game_setup.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/replay/printable.h"
#include "playvane/v1/ops_service.pb.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {

absl::StatusOr<GameSetup> SetUpGame(const Traffic& traffic, const ReplayOptions& options,
                                    OpsCaller& ops) {
  for (const std::string& name : {options.game, options.session_prefix}) {
    if (!utf8::is_valid(name.begin(), name.end())) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " is not UTF-8"));
    }
  }
  GameSetup setup;
  v1::GetGameRequest get;
  get.set_game(options.game);
  v1::GetGameResponse stored;
  absl::Status status = ops.Call("GetGame", get, stored);
  v1::Game game = stored.game();
  if (absl::IsNotFound(status)) {
    absl::StatusOr<v1::Game> definition = traffic.Define(options);
    if (!definition.ok()) return definition.status();
    game = *std::move(definition);
    v1::PutGameRequest put;
    *put.mutable_game() = game;
    v1::PutGameResponse response;
    status = ops.Call("PutGame", put, response);
    setup.defined = true;
  }
  if (!status.ok()) return status;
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
