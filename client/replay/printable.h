#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace playvane {

// Text from a log or a server, with anything that a terminal would act on written as a C escape.
std::string Printable(std::string_view text);

// A value from a log for use in a message: printable, in quotes, and cut short if it is long.
std::string Quoted(std::string_view value);

// Quoted values with commas between them, and past the first hundred only how many more.
std::string QuotedList(const std::vector<std::string>& values);

}  // namespace playvane
