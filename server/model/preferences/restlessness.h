#pragma once

#include "base/archive.h"
#include "server/model/preferences/floats8.h"
#include "server/model/preferences/profile.h"

namespace playvane {

// What one player does when the type that they want is not on offer: the chance that they act
// neutrally, as by moving on, and do not make do with another. It mostly outlasts their shifts.
class Restlessness {
 public:
  float Expected(const Profile& profile) const {
    const Floats8 belief = Belief(profile);
    return (belief * kLevels).Sum() / belief.Sum();
  }
  // An action had the probability `chance` at the level `expected`, and `slope` more for each unit
  // above that.
  void Observe(float expected, float chance, float slope) {
    likelihoods_ *= Max(chance + (kLevels - expected) * slope, chance * 1e-3F);
    likelihoods_ = likelihoods_ * ((1 - kDrift) / likelihoods_.Sum()) + kDrift / Floats8::kCount;
  }

  // For when the player may have changed.
  void Loosen() { likelihoods_ = (likelihoods_ + 1.0F / Floats8::kCount) * 0.5F; }

  void Transfer(Archive& archive) { archive(likelihoods_); }

 private:
  static constexpr Floats8 kLevels{0, 0.03F, 0.1F, 0.25F, 0.45F, 0.65F, 0.85F, 1};
  // Lets a player change. It is far below the chance of a shift, or one who stops engaging would
  // pass
  // for having grown restless.
  static constexpr float kDrift = 2e-6F;

  // The prior gives the upper half of the levels the game's share of restless players.
  Floats8 Belief(const Profile& profile) const {
    return likelihoods_ *
           IfGreater(kLevels, 0.3F, profile.restless_share, 1 - profile.restless_share);
  }

  Floats8 likelihoods_ = 1.0F / Floats8::kCount;
};

}  // namespace playvane
