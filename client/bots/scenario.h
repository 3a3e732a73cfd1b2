// The changes of taste that Vinogradov (2024) tests, in section 3.3.2.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "client/bots/preferences.h"

namespace playvane::bots {

enum class Pace { kFast, kSlow, kNoShift };

struct Scenario {
  // Turns count from 0, so this many come before a fast shift.
  static constexpr int kShiftTurn = 100;
  static constexpr int kTurns = 200;
  // The length of a slow shift, which is centred on kShiftTurn.
  static constexpr int kSlowTurns = 20;

  Pace pace = Pace::kNoShift;
  // The favourite before and after. They are equal when there is no shift.
  int from = 0;
  int to = 0;

  Preferences At(int turn, size_t types) const;
};

// Scenarios of one pace whose favourites are alike in being part of the town's environment (look,
// talk, touch) or missing from it (read, eat).
struct ScenarioGroup {
  // Such as "Environment to Missing", or "Missing" when there is no shift.
  std::string name;
  Pace pace = Pace::kNoShift;
  std::vector<Scenario> scenarios;
};

// The town's 45 scenarios in their ten groups, in the order of Table 3.1: the fast ones
// (Environment to Environment, Missing to Environment, Environment to Missing, Missing to Missing),
// the slow ones likewise, and then no shift (Environment, Missing).
std::vector<ScenarioGroup> TownScenarios();

// "Fast", "Slow" or "No shift".
const char* PaceName(Pace pace);

}  // namespace playvane::bots
