// Single JSON values that a parser would refuse a whole request for.
#pragma once

#include <string>
#include <string_view>

namespace playvane {

// The key of the object that stands for such a value. It holds whether that was a string.
inline constexpr std::string_view kBadScalarKey = "\x7F";

// Replaces each string or number that is not valid, such as half an emoji, 1e999 or NaN, with an
// object that has only kBadScalarKey. A key that is not valid becomes kBadScalarKey.
std::string MarkBadScalars(std::string_view json);

}  // namespace playvane
