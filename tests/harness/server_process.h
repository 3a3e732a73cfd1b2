#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/harness/child_process.h"
#include "tools/process/child_server.h"

namespace playvane {

// The built `playvane serve`, with `flags` added to the command.
class ServerProcess : public ChildServer {
 public:
  explicit ServerProcess(std::vector<std::string> flags = {})
      : ChildServer(PlayvaneCommand({}).front(), std::move(flags)) {}
};

}  // namespace playvane
