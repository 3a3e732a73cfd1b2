// `playvane tester`.
#pragma once

#include <ostream>
#include <string>

#include "absl/status/status.h"
#include "playvane/v1/event.pb.h"
#include "tools/console/console.h"

namespace playvane {

// Prints the player's phase once the command is committed.
absl::Status RunTesterCommand(const ConsoleOptions& options, v1::TesterCommand command,
                              const std::string& player, std::ostream& out);

}  // namespace playvane
