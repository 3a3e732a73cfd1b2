#pragma once

#include <string>
#include <string_view>

namespace playvane {

// Text from a log or a server, with anything that a terminal would act on written as a C escape.
std::string Printable(std::string_view text);

// A value from a log for use in a message: printable, in quotes, and cut short if it is long.
std::string Quoted(std::string_view value);

}  // namespace playvane
