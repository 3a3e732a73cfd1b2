// A style as gamma priors on the weights of a game's options.
#pragma once

#include "server/model/preferences/floats8.h"
#include "server/model/rules.h"

namespace playvane {

struct GammaPrior {
  Floats8 Mean(Floats8 uses, Floats8 exposure) const { return (uses + shape) / (exposure + rate); }

  float shape;
  float rate;
};

// The posterior of one weight, in each span.
struct GammaBelief {
  Floats8 mean() const { return shape * scale; }
  Floats8 variance() const { return shape * scale * scale; }

  Floats8 shape;
  Floats8 scale;
};

// The types' weights sum to about 1.
inline GammaPrior PriorOf(const Profile::Style& style, int type, float types) {
  return {style.strengths[type], style.rates[type] * (type == kNeutral ? 1 : types)};
}

// For the favourite, in the styles that have one.
inline GammaPrior FavoritePrior(const Profile& profile) {
  return {profile.favorite_strength, profile.favorite_strength / profile.favorite_share};
}

}  // namespace playvane
