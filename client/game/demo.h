#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/game/sample_game.h"
#include "client/replay/endpoint.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane::game {

// The id under which the demo defines the town.
inline constexpr char kDemoGame[] = "demo-town";

// All that happened in one demo.
struct DemoRecord {
  uint64_t seed = 0;
  std::string player_id;
  // The bot's favourite types in the town, before and after its shift.
  int old_favorite = 0;
  int new_favorite = 0;
  // How many turns it played with the old favourite.
  size_t shift_turn = 0;
  // Its preferences after the shift.
  bots::Preferences truth;
  std::vector<Turn> turns;

  // The server's records of this player, of both kinds, oldest first.
  std::vector<playvane::v1::Shift> shifts;
  // The server's model as the bot shifted, and when play stopped.
  sdk::PlayerModel model_before;
  sdk::PlayerModel model_after;
  // Its ranking of the town's quests at the same two moments. Refused if the server's definition
  // of the town has none.
  sdk::Ranking ranking_before;
  sdk::Ranking ranking_after;
};

// Defines the town unless the server has it, and plays it as a new player: a goal agent who
// prefers talking for 100 turns and then reading. Play stops outside a recovery, once one has left
// the model confident of a new favourite, or from turn 300 on. A missed shift is
// no error, but any trouble with the server is.
absl::StatusOr<DemoRecord> PlayDemo(const Endpoint& server, uint64_t seed);

// Defines the town as `game`, for a crowd of bots, with a fifth of its players held out.
// AlreadyExists if that game has another definition.
absl::Status DefineTownWithHoldout(const Endpoint& server, const std::string& game);

}  // namespace playvane::game
