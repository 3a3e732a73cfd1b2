// Text in a CSV file that a spreadsheet may open.
#pragma once

#include <string>
#include <string_view>

namespace playvane {

// `text` as a quoted cell. An apostrophe goes before text that a spreadsheet might run as a
// formula, and before text that itself starts with one, so that it can always be taken off again.
std::string CsvTextCell(std::string_view text);

// The text that CsvTextCell was given, from the cell as parsed.
std::string_view CsvCellText(std::string_view cell);

}  // namespace playvane
