#pragma once

#include "absl/status/status.h"
#include "tools/speed/findings.h"
#include "tools/speed/speed.h"

namespace playvane::speed {

// What Rank costs the server beyond a Decide that has nothing to decide, by the number of items.
absl::Status MeasureRanking(const SpeedOptions& options, Findings& findings);

}  // namespace playvane::speed
