// The workloads of `lab speed` that run on PostgreSQL.
#pragma once

#include "absl/status/status.h"
#include "tools/speed/findings.h"
#include "tools/speed/speed.h"

namespace playvane::speed {

// One server flat out, against the same on SQLite.
absl::Status MeasurePostgres(const SpeedOptions& options, Findings& findings);
// What it costs to have players online who each send one event a second.
absl::Status MeasureOnline(const SpeedOptions& options, Findings& findings);
absl::Status MeasureForwarding(const SpeedOptions& options, Findings& findings);
absl::Status MeasureFailover(const SpeedOptions& options, Findings& findings);

}  // namespace playvane::speed
