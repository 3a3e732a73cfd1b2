#pragma once

#include <span>
#include <vector>

#include "client/bots/playthrough.h"
#include "client/bots/preferences.h"

namespace playvane::bots {

// How the exploration and novelty agents pick a type from their weights. The pseudocode takes the
// greatest, and the prose on the novelty agent draws one in proportion. The goal agent always
// draws.
enum class Reading { kArgMax, kSampling };

// How an agent will choose the type of its next action, whatever its preferences are. It may repeat
// its last type, or else wander. Otherwise it picks a type by weight, which is the type's
// preference plus its bonus. If that type is not on offer, it falls back on GoalOrMove.
struct ChoiceRule {
  struct Offered {
    int type = 0;
    double bonus = 0;
  };

  // The rule of an agent that draws by preference alone, among all types.
  static ChoiceRule Plain(const Playthrough& play);

  // The chance that the action is of `type`, which may be kMove.
  double Chance(const Preferences& preferences, int type) const;
  // Adds `weight` times each type's chance to `sums`, which holds kMove's and then each type's.
  void AddChances(const Preferences& preferences, double weight, std::span<double> sums) const;

  double repeat_chance = 0;
  int repeated_type = kMove;
  double wander_chance = 0;
  Reading reading = Reading::kSampling;
  // Each type once.
  std::vector<Offered> offered;
  // Whether a type that is not on offer can be picked. If not, some type must be on offer. If so,
  // and the reading is kArgMax, each offered type must have a bonus.
  bool picks_absent = true;
  // The type of the step towards the goal.
  int goal_type = kMove;
};

}  // namespace playvane::bots
