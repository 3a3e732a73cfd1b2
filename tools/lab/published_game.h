#pragma once

#include "playvane/v1/game.pb.h"

namespace playvane::lab {

// `game` with the methods of Vinogradov (2024) in place of the defaults. A published policy also
// brings that study's player model, add-one counts, from which the shift score takes the favourite.
inline v1::Game WithPublishedMethods(v1::Game game) {
  game.mutable_detector()->set_kind(v1::DETECTOR_KIND_SHIFT_SCORE);
  game.mutable_bandit()->set_policy(v1::POLICY_KIND_CUCB_REPLACE);
  game.mutable_bandit()->set_cool_down(0);
  return game;
}

}  // namespace playvane::lab
