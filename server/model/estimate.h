// What the model says about a player, for people to read. Lists are indexed by slot, and hold zero
// for a type that is not active.
#pragma once

#include <cstdint>
#include <vector>

#include "server/model/choice.h"

namespace playvane {

struct Estimate {
  // They sum to 1.
  std::vector<double> shares;
  // The standard deviation of each share. It is large for a type that was seldom on offer.
  std::vector<double> deviations;
  // The type with the largest share. kNeutral until the player has taken an active type.
  int favorite = kNeutral;
  // The probability that `favorite` is right.
  double confidence = 0;
};

// What content is ranked by.
struct Leaning {
  std::vector<double> shares;
  std::vector<double> deviations;
  bool suspected = false;  // Whether the recovery from an alarm is going on.
  bool personal = true;    // If false, it is the population's.
};

// Why an alarm was raised.
struct ShiftEvidence {
  // Natural logarithms of the style filter's odds, and of the odds that raise an alarm.
  double log_odds = 0;
  double threshold = 0;
  // The estimated number of actions since the shift, the one that raised the alarm included.
  uint32_t age = 0;
  // Each type's share before the shift and since, corrected for what was on offer.
  std::vector<double> before;
  std::vector<double> after;
  // The share of neutral actions, likewise.
  double neutral_before = 0;
  double neutral_after = 0;
};

// One type, as the policy sees it. The policy ranks arms by mean + bonus.
struct ArmView {
  int type = kNeutral;
  double mean = 0;
  double bonus = 0;  // May be infinite, for an arm that must be tried.
  uint32_t pulls = 0;
  bool free = false;  // The scene offers it anyway.
};

}  // namespace playvane
