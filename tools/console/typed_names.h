// Checks the names that operators type against those that the game knows, so that a slip is an
// error with a suggestion and not an empty list.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/console/console.h"

namespace playvane {

// What `flag`'s type is called now. It may be an alias, or a dropped type that shifts still name.
// Empty stays empty.
absl::StatusOr<std::string> FindType(Console& console, const char* flag, const std::string& typed);

// The player with exactly this id, or else the only one whose id differs by the spaces around it.
// NotFound suggests ids that are like it.
absl::StatusOr<std::string> FindPlayer(Console& console, const std::string& typed);

// For an empty list: a line that names the label that was probably meant, or nothing.
std::string LabelHint(Console& console, const std::string& typed);

}  // namespace playvane
