// A log as the service would see it after a replay.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/logs/action_log.h"
#include "client/logs/log_game.h"
#include "playvane/v1/game.pb.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane::lab {

// One for each of the log's players. InvalidArgument if `game` is not valid or does not fit the
// log.
absl::StatusOr<std::vector<Trace>> TracesOfLog(const ActionLog& log, const v1::Game& game);

}  // namespace playvane::lab
