#pragma once

#include <optional>

#include "client/logs/action_log.h"
#include "playvane/analysis/v1/analysis.pb.h"
#include "playvane/v1/game.pb.h"

namespace playvane {

// Fits a profile and the baselines to some of the log's players, and scores them on others. It uses
// one thread, and a bounded sample. Nothing if `game` does not suit the log, or if fewer than two
// players have played long enough.
std::optional<analysis::v1::Prediction> PredictHeldOut(const ActionLog& log, const v1::Game& game);

}  // namespace playvane
