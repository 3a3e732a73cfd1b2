// A log as the service would see it after a replay.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/replay/action_log.h"
#include "playvane/v1/game.pb.h"
#include "server/model/profile_fit.h"

namespace playvane::lab {

// The action types are the log's most used, apart from `neutral`. InvalidArgument if one of those
// is not in the log, or no type is left.
absl::StatusOr<v1::Game> GameOfLog(const ActionLog& log, const std::vector<std::string>& neutral);

// One for each of the log's players. A log does not say what was on offer.
std::vector<Trace> TracesOfLog(const ActionLog& log, const v1::Game& game);

}  // namespace playvane::lab
