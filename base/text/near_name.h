// Which name somebody probably meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace playvane {

// The one of `names` that `typed` most resembles, if it is a likely slip for it: another letter
// case, Unicode form or punctuation, or a wrong, missing, extra or swapped letter for each four
// that it has, two at most. Names whose digits differ are never near. The first of equals wins.
std::optional<std::string> NearName(std::string_view typed, std::span<const std::string> names);

}  // namespace playvane
