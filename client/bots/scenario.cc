#include "client/bots/scenario.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "client/bots/town.h"

namespace playvane::bots {
namespace {

struct Favorites {
  std::string name;
  std::vector<std::string> types;
};

ScenarioGroup GroupOf(Pace pace, const Favorites& before, const Favorites& after) {
  const bool steady = pace == Pace::kNoShift;
  ScenarioGroup group{.name = steady ? before.name : before.name + " to " + after.name,
                      .pace = pace};
  for (const std::string& from : before.types) {
    for (const std::string& to : after.types) {
      if ((from == to) != steady) continue;
      group.scenarios.push_back({pace, Town().FindType(from).value(), Town().FindType(to).value()});
    }
  }
  return group;
}

}  // namespace

Preferences Scenario::At(int turn, size_t types) const {
  double progress = turn < kShiftTurn ? 0 : 1;
  if (pace == Pace::kSlow) {
    progress = std::clamp(0.5 + static_cast<double>(turn - kShiftTurn) / kSlowTurns, 0.0, 1.0);
  }
  Preferences preferences = Favoring(types, from);
  const Preferences after = Favoring(types, to);
  for (size_t type = 0; type < types; ++type) {
    // Exact where the two agree, so that equal preferences still tie.
    preferences[type] = std::lerp(preferences[type], after[type], progress);
  }
  return preferences;
}

std::vector<ScenarioGroup> TownScenarios() {
  const std::array<Favorites, 2> sides = {
      {{"Environment", {"look", "talk", "touch"}}, {"Missing", {"read", "eat"}}}};
  std::vector<ScenarioGroup> groups;
  for (const Pace pace : {Pace::kFast, Pace::kSlow}) {
    for (const Favorites& after : sides) {
      for (const Favorites& before : sides) groups.push_back(GroupOf(pace, before, after));
    }
  }
  for (const Favorites& side : sides) groups.push_back(GroupOf(Pace::kNoShift, side, side));
  return groups;
}

const char* PaceName(Pace pace) {
  return std::array{"Fast", "Slow", "No shift"}[static_cast<size_t>(pace)];
}

}  // namespace playvane::bots
