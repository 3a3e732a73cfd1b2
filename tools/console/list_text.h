// Players, sessions, shifts and styles as tables.
#pragma once

#include <string>
#include <vector>

#include "playvane/v1/ops_service.pb.h"

namespace playvane {

std::string PlayersText(const v1::ListPlayersResponse& all);
std::string SessionsText(const v1::ListSessionsResponse& all);
std::string ShiftsText(const v1::ListShiftsResponse& all);
// The parts of ShiftsText, for a table that grows.
std::vector<std::string> ShiftHeadings();
std::vector<std::string> ShiftCells(const v1::Shift& shift);

// One player's model, given what the game is served.
std::string ModelText(const std::string& player, const v1::GetPlayerResponse& served,
                      bool losing_interest);
std::string StylesText(const v1::GetStylesResponse& styles);

}  // namespace playvane
