#pragma once

#include "absl/status/statusor.h"
#include "tools/speed/bench.h"

namespace playvane::speed {

// Times `playvane export events` into a CSV file, from its start until that is on disk. Fails
// unless the file has every action of the bench's crowd.
absl::StatusOr<Throughput> ExportEvents(const SpeedOptions& options, Bench& bench);

}  // namespace playvane::speed
