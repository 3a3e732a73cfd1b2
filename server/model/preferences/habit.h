#pragma once

#include <array>
#include <cstdint>

#include "base/archive.h"
#include "server/model/choice.h"
#include "server/model/preferences/floats8.h"
#include "server/model/preferences/profile.h"

namespace playvane {

// The class of a run of this many actions, below kRunClasses.
int RunClass(uint32_t length);

// How much one player repeats themselves. People act in bursts, and an action that only continues
// a burst says little about what they prefer. Each action is taken to be either a repeat, with a
// chance that the profile gives and this scales to the player, or a fresh choice.
class Habit {
 public:
  Habit();

  // The chance that the next action is a repeat, for each level of burstiness. Zero if the previous
  // type is not in `offered`.
  Floats8 Chances(const Profile& profile, TypeSet offered) const;
  // The player's own chance, given those.
  float Expected(Floats8 chances) const { return (chances * levels_[previous_ == kNeutral]).Sum(); }
  bool Continues(int type) const { return run_ > 0 && type == previous_; }
  // The profile's lifts after the previous action. May be empty.
  const Profile::Lifts& LiftsIn(const Profile& profile) const;

  // `fresh` is the probability of `type` as a fresh choice.
  void Observe(int type, Floats8 chances, float fresh);
  // For when the levels stand for other chances, under a new profile.
  void Loosen();
  void EndRun() { run_ = 0; }

  void Transfer(Archive& archive);

 private:
  // The belief over levels, for runs of a type and for runs of neutral actions.
  std::array<Floats8, 2> levels_;
  int previous_ = kNeutral;
  uint32_t run_ = 0;
  uint8_t last_type_ = kNeutral;  // Neutral actions aside.
  uint8_t switches_ = 0;
};

}  // namespace playvane
