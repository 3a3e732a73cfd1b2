#include "client/replay/game_setup.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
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
    game = traffic.Define(options.game);
    v1::PutGameRequest put;
    *put.mutable_game() = game;
    v1::PutGameResponse response;
    status = ops.Call("PutGame", put, response);
    setup.defined = true;
  }
  if (!status.ok()) return status;

  absl::flat_hash_set<std::string> named(game.action_types().begin(), game.action_types().end());
  named.insert(game.neutral_types().begin(), game.neutral_types().end());
  setup.unmapped_types = traffic.Types();
  setup.types = setup.unmapped_types.size();
  std::erase_if(setup.unmapped_types,
                [&](const std::string& type) { return named.contains(type); });
  return setup;
}

}  // namespace playvane
