#pragma once

#include <span>
#include <vector>

#include "server/model/preferences/profile.h"
#include "server/model/preferences/stretches.h"
#include "server/model/rules.h"

namespace playvane {

// What one stretch showed, as in Profile::Style.
struct Taste {
  Profile::Lifts weights;
  float idleness = 0;  // The share of neutral actions.
};

// Fits the profile's popularity, lifts, persistence and spread by expectation-maximisation. Each
// stretch has weights of its own, so that differences between players are not put down to the
// context. Returns those. Given `kept`, they are fitted under its lifts.
std::vector<Taste> FitContext(const Rules& rules, std::span<const Stretch> stretches,
                              const Profile* kept, Profile& profile);

}  // namespace playvane
