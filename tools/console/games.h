// `playvane game list`, `show` and `summary`.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include "absl/status/status.h"
#include "tools/console/console.h"

namespace playvane {

absl::Status PrintGames(const ConsoleOptions& options, std::ostream& out);
// As Protobuf text or JSON, either of which `playvane game put` accepts. A `revision` of zero is
// the latest.
absl::Status PrintDefinition(const ConsoleOptions& options, uint32_t revision, bool with_profile,
                             std::ostream& out);
// Of the sessions that have `label`, unless that is empty.
absl::Status PrintSummary(const ConsoleOptions& options, const std::string& label,
                          std::ostream& out);

}  // namespace playvane
