#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/replay/ops_caller.h"
#include "client/replay/replay_options.h"
#include "client/replay/traffic.h"

namespace playvane {

struct GameSetup {
  // Whether this run defined the game.
  bool defined = false;
  // How many types the traffic has, and those that the game does not name, in the traffic's order.
  // The server takes them as neutral.
  size_t types = 0;
  std::vector<std::string> unmapped_types;
};

// Defines the game from `traffic`, unless the server has it. InvalidArgument if a name in `options`
// is not UTF-8.
absl::StatusOr<GameSetup> SetUpGame(const Traffic& traffic, const ReplayOptions& options,
                                    OpsCaller& ops);

}  // namespace playvane
