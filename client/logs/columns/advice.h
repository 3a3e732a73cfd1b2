// Flags and commands that a message tells the user to run. All are ready to paste into a shell.
#pragma once

#include <string>
#include <vector>

#include "client/logs/columns/column_role.h"

namespace playvane {

// In quotes if it needs them.
std::string ShellWord(const std::string& word);
// "--merge 'talk=talk:*'"
std::string FlagWith(const std::string& flag, const std::string& value);
// "--column action=name"
std::string ColumnFlag(ColumnRole role, const std::string& name);

// "A or B", for the ways out of an error. Then, unless it is empty, the `command` that was run
// with each of them added, on lines of their own.
std::string Alternatives(const std::string& command, const std::vector<std::string>& flags);

}  // namespace playvane
