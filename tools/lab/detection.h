#pragma once

#include "absl/status/statusor.h"
#include "client/bots/agents.h"
#include "tools/lab/report.h"
#include "tools/lab/trials.h"

namespace playvane::lab {

// Tables 3.1 and 3.2 of Vinogradov (2024): each agent plays each of the town's 45 scenarios
// `options.trials` times, and every detector watches the same runs.
absl::StatusOr<Report> RunDetection(const Options& options, bots::Reading reading);

}  // namespace playvane::lab
