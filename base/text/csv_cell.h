// Text in a CSV file that a spreadsheet may open, or a terminal show.
//
// Quotes do not keep a cell whole. A spreadsheet that splits at semicolons or tabs, as is usual
// where the decimal mark is a comma, sees these quotes in the middle of a field and ignores them.
// So what follows a semicolon, a tab or a line break can start a cell, and be run as a formula.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace playvane {

// `text` as a quoted cell, in one of three forms:
// - `'json:` and a JSON string, if it has a control, or a semicolon that might start a formula.
// - An apostrophe and the text, if it starts as a formula might, or with an apostrophe.
// - The text.
std::string CsvTextCell(std::string_view text);

// JSON text as a quoted cell that has the same value, with semicolons and controls as \u escapes.
// It must be on one line.
std::string CsvJsonCell(const std::string& json);

// The text that CsvTextCell was given, from the cell as parsed. Nothing if `'json:` is not followed
// by a JSON string.
std::optional<std::string> CsvCellText(std::string_view cell);

// The same pair for a file that people edit in a spreadsheet and save again. The apostrophe also
// guards what would come back as a number, a date or a truth value, such as 007 or 1-2. The JSON
// form also keeps white space at the end, since such a file's cells are read trimmed.
std::string SheetTextCell(std::string_view text);
std::optional<std::string> SheetCellText(std::string_view cell);

}  // namespace playvane
