// Text and lists as people and spreadsheets put them in a cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace playvane {

inline constexpr std::string_view kByteOrderMark = "\ufeff";

// Without surrounding white space, or the no-break spaces that come with pasting from a web page.
std::string_view TrimCell(std::string_view cell);

// Whether a spreadsheet has rounded a long id into something like "2.30002E+16".
bool IsRoundedId(std::string_view cell);

// The names in a JSON array of strings, or between commas, semicolons, bars or line breaks. Nothing
// if the cell starts as an array and is not one of strings or whole numbers. Names are trimmed and
// empty ones dropped, except in an array with `exact`.
std::optional<std::vector<std::string>> ParseNameList(std::string_view cell, bool exact = false);

// Text from which an exact ParseNameList gives `names`: "a | b", or an array where that would not.
std::string NameListText(const std::vector<std::string>& names);

}  // namespace playvane
