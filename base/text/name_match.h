// When two names of types or locations are the same.
#pragma once

#include <string>
#include <string_view>

namespace playvane {

// Equal for names that differ only in the case of A to Z, or in Unicode form: é may be one code
// point or two, and a Japanese keyboard types letters at full width.
std::string NameKey(std::string_view name);

// `*` in the pattern stands for any text, and the case of A to Z does not count.
bool MatchesWildcard(std::string_view pattern, std::string_view name);

}  // namespace playvane
