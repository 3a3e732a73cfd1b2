#pragma once

#include <string>
#include <vector>

#include "tools/process/child_process.h"

namespace playvane {

// The command that runs the built `playvane` with these arguments.
std::vector<std::string> PlayvaneCommand(std::vector<std::string> arguments);

// Runs the built `playvane` to its end.
ProcessResult RunPlayvane(std::vector<std::string> arguments);

}  // namespace playvane
