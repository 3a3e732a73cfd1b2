#pragma once

#include <string>
#include <vector>

namespace playvane {

// Flags such as "--merge 'talk=talk:*' --merge 'loot=loot:*'", if the types are many and grouping
// them by their first parts would leave at most half. Otherwise empty.
std::string SuggestMerges(const std::vector<std::string>& types);

}  // namespace playvane
