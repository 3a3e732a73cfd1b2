#pragma once

#include <cstddef>
#include <span>

#include "tools/analyze/prediction/population.h"
#include "tools/lab/detection/swap_threshold.h"

namespace playvane::lab::real {

// A textbook online detector. After every second action it takes the best log Bayes factor for a
// change 4 to 60 actions ago, alarms if that is over `threshold`, and starts again from the change.
// The plain one is Dirichlet-multinomial on the counts of types. The one `with_context` is
// gamma-Poisson on counts against what the offer, the location and the previous action predict.
StretchAlarms WatchForChangePoint(const prediction::Population& population, bool with_context,
                                  double threshold, std::span<const Choice> stretch);

}  // namespace playvane::lab::real
