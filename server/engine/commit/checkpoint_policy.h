#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <optional>

#include "server/engine/engine_options.h"

namespace playvane {

// Decides when to checkpoint, and when to hold senders back, from how much awaits a checkpoint.
// Only the writer's thread may call it, except for the last four.
class CheckpointPolicy {
 public:
  using Clock = std::chrono::steady_clock;

  // A quiet server's tables are this far behind.
  static constexpr std::chrono::milliseconds kLeastLag{250};

  // The players who have waited longest, in the partitions that have.
  struct Slice {
    size_t partitions = 0;
    size_t players_each = 0;
  };

  // `options` must outlive it.
  explicit CheckpointPolicy(const EngineOptions& options) : options_(options) {}

  void Reset();
  // The journal has a new row.
  void AddRow(uint64_t position, size_t bytes);
  // After each commit: no row below `needed` is needed, and this much is still to be checkpointed.
  void Update(uint64_t needed, size_t dirty_players, size_t closings);

  // What the next commit should take of the checkpoint, if anything. `asked` is whether a caller
  // waits for it.
  std::optional<Slice> Due(bool asked) const;
  // After a commit with a slice.
  void Rest(Clock::duration slice_took, bool asked);
  // A slice may become due then, though nothing else has happened.
  Clock::time_point rest_until() const { return rest_until_; }
  // Holding acknowledgements back is what slows senders down until the checkpoint catches up.
  bool HoldsReplies() const { return Backlog() > 1; }
  // Whether every change up to `position` is in a checkpoint.
  bool Covers(uint64_t position) const {
    return journal_.empty() || position < journal_.front().position;
  }

  // Whether checkpoints are so far behind that holding replies back has not been enough.
  bool swamped() const { return swamped_; }
  size_t dirty_players() const { return dirty_players_; }
  size_t journal_bytes() const { return journal_bytes_; }
  // The age of the oldest committed change that no checkpoint holds.
  absl::Duration Lag() const;

 private:
  struct JournalRow {
    uint64_t position;
    size_t bytes;
    Clock::time_point time;
  };

  // What awaits a checkpoint, as a share of what may.
  double Backlog() const;
  // How near the backlog or the lag is to where checkpoints must run flat out, which is at 1.
  double Pressure(Clock::time_point now) const;

  const EngineOptions& options_;
  std::deque<JournalRow> journal_;  // From the oldest row that is still needed.
  size_t closings_ = 0;
  Clock::time_point last_change_;
  Clock::time_point rest_until_;
  std::atomic<bool> swamped_ = false;
  std::atomic<size_t> dirty_players_ = 0;
  std::atomic<size_t> journal_bytes_ = 0;
  std::atomic<Clock::time_point> oldest_time_ = Clock::time_point::max();
};

}  // namespace playvane
