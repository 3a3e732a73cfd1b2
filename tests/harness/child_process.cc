#include "tests/harness/child_process.h"

#include <utility>

namespace playvane {

std::vector<std::string> PlayvaneCommand(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), PLAYVANE_PROGRAM);
  return arguments;
}

ProcessResult RunPlayvane(std::vector<std::string> arguments) {
  return ChildProcess(PlayvaneCommand(std::move(arguments))).Wait();
}

}  // namespace playvane
