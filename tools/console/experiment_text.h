#pragma once

#include <string>

#include "playvane/v1/insight.pb.h"

namespace playvane {

// The size of effect that the server assumes, as a share of the holdout's value.
inline constexpr double kDefaultEffectSize = 0.05;

// A summary's experiment, its results and the game's other experiments, for a reader who is no
// statistician.
std::string ExperimentText(const v1::GetSummaryRequest& request,
                           const v1::GetSummaryResponse& summary);

}  // namespace playvane
