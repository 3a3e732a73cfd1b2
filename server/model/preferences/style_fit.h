#pragma once

#include <span>

#include "server/model/preferences/context_fit.h"
#include "server/model/preferences/profile.h"
#include "server/model/preferences/stretches.h"
#include "server/model/rules.h"

namespace playvane {

// One player's play, and the tastes of its stretches.
struct PlayerPlay {
  Stretch choices;
  std::span<const Taste> tastes;
};

// Fits the styles, and how tastes change, in a profile that has its lifts. The styles are clusters
// of the tastes. The rest is searched for, so that each half of the players is best predicted with
// the other half's styles.
void FitStyles(const Rules& rules, std::span<const PlayerPlay> players, Profile& profile);

}  // namespace playvane
