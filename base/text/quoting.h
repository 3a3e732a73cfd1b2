// Untrusted text in messages and reports.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/printable.h"

namespace playvane {

// A message or a report: Printable, except that its line breaks stay.
std::string PrintableLines(const std::string& text);

// JSON text with the same value, in which every control is a \u escape. JSON itself requires that
// only of those below U+0020.
std::string PrintableJson(const std::string& json);

// A value from a file for use in a message: printable, in quotes, and cut short if it is long.
std::string Quoted(std::string_view value);

// Quoted values with commas between them, and past the first hundred only how many more.
std::string QuotedList(const std::vector<std::string>& values);

// "1 row" or "2 rows".
std::string Counted(uint64_t count, const char* noun);

}  // namespace playvane
