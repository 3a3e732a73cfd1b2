// Signs that a player is losing interest. docs/operate/segments.md has their measured error rates.
#pragma once

#include <array>
#include <cstdint>

#include "base/archive.h"
#include "server/engine/tallies/day_set.h"

namespace playvane {

// Compares a player's latest share of neutral actions with their own usual one. It counts in
// blocks, so that the spread between blocks allows for neutral actions that come in runs.
class Idleness {
 public:
  void Note(bool neutral) {
    open_neutral_ += neutral ? 1 : 0;
    if (++open_actions_ == kBlockActions) CloseBlock();
  }
  // Whether the share has clearly risen. The usual one stands still for as long as it has.
  bool Risen() const;
  bool blank() const { return blocks_ == 0 && open_actions_ == 0; }

  void Transfer(Archive& archive) {
    archive(open_actions_, open_neutral_, blocks_, recent_[0], recent_[1], recent_[2], usual_,
            variance_);
  }

 private:
  static constexpr uint32_t kBlockActions = 16;

  void CloseBlock();

  uint8_t open_actions_ = 0;
  uint8_t open_neutral_ = 0;
  uint8_t blocks_ = 0;               // In `recent_` and the usual share, up to a limit.
  std::array<uint8_t, 3> recent_{};  // Neutral actions in each of the latest blocks, oldest first.
  // Of the shares in the blocks before those.
  float usual_ = 0;
  float variance_ = 0;
};

// Whether a player who played on these days has turned idle, or been away for long by their own
// habits. One who has been away for over a month has left, and so is not.
bool IsLosingInterest(const Idleness& idleness, const DaySet& played, uint32_t today);

}  // namespace playvane
