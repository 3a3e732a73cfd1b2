// The default estimator of a player's story weights, which learns from each choice of plot point.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/model/archive.h"
#include "server/model/telling.h"

namespace playvane {

// What an estimator says. Features that the story does not judge by have zeros.
struct WeightEstimate {
  // Normalized, for Evaluate.
  Weights weights{};
  // The ends of each one's 95% interval.
  Weights low{};
  Weights high{};
  // For ChoiceChances: how the player chooses. All zero from an estimator that cannot tell.
  Weights utility{};
};

// The evidence of one player's choices. Older evidence fades. It does not depend on the population.
class Taste {
 public:
  // The player took options[chosen] as the next plot point of `telling`. There are at least two.
  void Observe(const Telling& telling, const std::vector<PlotOption>& options, size_t chosen);
  // Drops what is known of a feature, because its number now stands for another.
  void Forget(int feature);
  void Transfer(Archive& archive);
};

// What players have in common, and how far they differ. Immutable and thread-safe.
class Population {
 public:
  // `story` must outlive it. With no tastes it knows only the story.
  Population(const Story& story, std::span<const Taste> tastes);

  // The typical member's weights.
  WeightEstimate Typical() const;
  // One player's, which are near the typical ones until they have made many choices.
  WeightEstimate Of(const Taste& taste) const;
};

}  // namespace playvane
