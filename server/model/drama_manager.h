// A drama manager that aims at a distribution of stories: a TTD-MDP (Roberts and others, 2006).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/model/story_tree.h"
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
//
// A story's target probability is in proportion to its Appeal times its chance under the player's
// choices and a manager that does nothing half the time and otherwise acts at random. A story
// includes the manager's actions, since features depend on them. Each child of a node therefore
// follows from one action, and the mix with the least KL divergence from the target (Bhat and
// others, 2007) gives each action the target's share under it.
//
// That is exact where the tree holds every story. Elsewhere an action's share comes from the
// evaluation expected after it, going by the samples under each child and by a StoryForecast.
class DramaManager {
 public:
  // Samples the tree. `story` must outlive it.
  DramaManager(const Story& story, uint64_t seed);

  // What to do before the next plot point of `telling`, which `steps` led to. Stories are aimed at
  // by their evaluation under `goal`, and the player is taken to choose by `utility`.
  ManagerAdvice Advise(const Telling& telling, std::span<const StoryStep> steps,
                       const Weights& goal, const Weights& utility) const;

  // How strongly the target favours a complete story: more the better it evaluates, and 0 if it is
  // over a standard deviation below the samples' mean.
  double Appeal(const Features& features, const Weights& goal) const;

 private:
  StoryTree tree_;
  uint64_t seed_;
};

}  // namespace playvane
