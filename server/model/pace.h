#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/model/archive.h"
#include "server/model/choice.h"
#include "server/model/rules.h"

namespace playvane {

// Turns real-time play into choices. Each action owns the play time until the next, and a type
// makes one choice for each interval that it has owned. So ten blows a second and one line of
// dialogue a minute weigh the same for the same time.
class Pace {
 public:
  // The choices that an action brings about: those that the time since the last action makes, and
  // then, unless play is real-time, the action itself. An `answer`, which uses a distraction,
  // always is one, however little time it takes.
  absl::InlinedVector<Choice, 2> Act(const PaceRules& rules, const Choice& choice, bool answer,
                                     std::optional<uint64_t> play_time_ms);
  // The time until the next action belongs to no choice.
  void Stop() { running_ = holding_ = false; }
  // Whether the last action had a play time.
  bool running() const { return running_; }
  // In all sessions.
  uint64_t played_ms() const { return played_ms_; }

  void Transfer(Archive& archive);

 private:
  // Moves the clock, and returns how many choices the action that was held has made.
  size_t Advance(const PaceRules& rules, uint64_t play_time_ms);
  void NoteGap(uint64_t gap_ms);

  uint64_t clock_ms_ = 0;
  uint64_t played_ms_ = 0;
  bool running_ = false;
  bool holding_ = false;
  uint8_t heat_ = 0;        // Rises while actions come faster than anyone chooses.
  uint16_t calm_left_ = 0;  // Actions without a burst until play counts as turn-based again.
  Choice held_;
  // Time that is not yet a choice: the neutral actions' and then each slot's.
  std::vector<uint32_t> owed_ms_;
};

}  // namespace playvane
