// `playvane game list`, `show` and `summary`.
#pragma once

#include <ostream>

#include "absl/status/status.h"
#include "tools/console/console.h"

namespace playvane {

absl::Status PrintGames(const ConsoleOptions& options, std::ostream& out);
// As Protobuf text or JSON, either of which `playvane game put` accepts.
absl::Status PrintDefinition(const ConsoleOptions& options, bool with_profile, std::ostream& out);
absl::Status PrintSummary(const ConsoleOptions& options, std::ostream& out);

}  // namespace playvane
