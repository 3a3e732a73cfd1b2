// How the program explains itself: `help`, and what it says of a command line that it cannot read.
#pragma once

#include <string>
#include <vector>

#include "CLI/App.hpp"

namespace playvane {

// Adds `help [COMMAND...]` to `app`, and to each command under it that has commands. Call it last.
void AddHelpCommands(CLI::App& app);

// The message for an error in parsing `arguments`, with what was probably meant.
std::string UsageError(const CLI::App& root, const CLI::Error& error,
                       const std::vector<std::string>& arguments);

}  // namespace playvane
