// A drama manager that aims at a distribution of stories: a TTD-MDP (Roberts and others, 2006).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/model/telling.h"

namespace playvane {

struct ManagerAdvice {
  struct Share {
    int action = kNoIndex;  // kNoIndex is doing nothing.
    double chance = 0;
  };

  // The action at `uniform`, which is from 0 up to 1.
  int Draw(double uniform) const;

  // The chances sum to 1.
  std::vector<Share> mix;
  // False where the story has left the sampled tree, and the fallback chose.
  bool on_tree = false;
};

// Immutable and thread-safe. One serves every player and every set of weights.
class DramaManager {
 public:
  // Samples the tree. `story` must outlive it.
  DramaManager(const Story& story, uint64_t seed);

  // What to do before the next plot point of `telling`, which `steps` led to. Stories are aimed at
  // by their evaluation under `goal`, and the player is taken to choose by `utility`.
  ManagerAdvice Advise(const Telling& telling, std::span<const StoryStep> steps,
                       const Weights& goal, const Weights& utility) const;
};

}  // namespace playvane
