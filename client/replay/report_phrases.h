// What the reports of a replay and of a load test say alike. All of it is fit for a terminal.
#pragma once

#include <string>

#include "base/text/quoting.h"
#include "client/replay/drive.h"
#include "client/replay/game_setup.h"

namespace playvane {

std::string DescribeProblem(const sdk::Problem& problem);
// For a game that has unmapped types.
std::string DescribeUnmapped(const GameSetup& game);
// The line of counts, and one for each problem.
std::string EventLines(const DriveResult& sent);

}  // namespace playvane
