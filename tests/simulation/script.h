// What the simulated game and its players have to say.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

inline constexpr const char* kSimulatedGame = "simulated";

// Each edit reorders the action types, and some drop or bring back one of them.
v1::Game ScriptedGame(int edits);

// Whole sessions, each player's in order. Most players shift, and finish a story or two.
std::vector<v1::SessionEvents> ScriptedSessions(std::mt19937_64& random);

}  // namespace playvane
