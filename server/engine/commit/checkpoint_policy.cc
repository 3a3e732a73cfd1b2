#include "server/engine/commit/checkpoint_policy.h"

#include <algorithm>

namespace playvane {
namespace {

// Each changed player adds this to the time that a change may wait, so that a quiet server's tables
// are fresh and a busy one spends little on them.
constexpr auto kLagPerPlayer = std::chrono::microseconds(1'800);
// Sessions that are over and may wait in memory, besides a quarter as many as there are changed
// players. Brief visits fill memory long before they fill the journal.
constexpr size_t kClosingsAllowed = 12'000;
// Backlogs at which checkpoints run without a pause, and at which calls are shed.
constexpr double kBusyBacklog = 0.75;
constexpr double kSwampedBacklog = 1.5;
// Checkpoints begin at this share of the lag or of the busy backlog. At first the writer rests so
// many times as long as a slice took, which few acknowledgements then have to wait for.
constexpr double kFirstPressure = 0.67;
constexpr double kMostRest = 4;
// The same while a caller waits for the checkpoint.
constexpr double kRestWhenAsked = 1;
// A large slice costs less for each player. Decisions wait while a partition's part is made.
constexpr CheckpointPolicy::Slice kSmallSlice = {.partitions = 1, .players_each = 32};
constexpr CheckpointPolicy::Slice kLargeSlice = {.partitions = 8, .players_each = 64};

}  // namespace

void CheckpointPolicy::Reset() {
  journal_.clear();
  journal_bytes_ = closings_ = 0;
}

void CheckpointPolicy::AddRow(uint64_t position, size_t bytes) {
  journal_.push_back({position, bytes, Clock::now()});
  journal_bytes_ += bytes;
  if (bytes > 0) last_change_ = journal_.back().time;
}

void CheckpointPolicy::Update(uint64_t needed, size_t dirty_players, size_t closings) {
  for (; !journal_.empty() && journal_.front().position < needed; journal_.pop_front()) {
    journal_bytes_ -= journal_.front().bytes;
  }
  dirty_players_ = dirty_players;
  closings_ = closings;
  swamped_ = Backlog() > kSwampedBacklog;
  oldest_time_ = journal_.empty() ? Clock::time_point::max() : journal_.front().time;
}

std::optional<CheckpointPolicy::Slice> CheckpointPolicy::Due(bool asked) const {
  const Clock::time_point now = Clock::now();
  const bool quiet = now - last_change_ > kLeastLag;
  const double pressure = Pressure(now);
  if (pressure >= 1 || (quiet && (asked || options_.timed_checkpoints))) return kLargeSlice;
  if (now < rest_until_ || (!asked && pressure < kFirstPressure)) return std::nullopt;
  return kSmallSlice;
}

void CheckpointPolicy::Rest(Clock::duration slice_took, bool asked) {
  const Clock::time_point now = Clock::now();
  const double ease = std::clamp((1 - Pressure(now)) / (1 - kFirstPressure), 0.0, 1.0);
  rest_until_ = now + std::chrono::round<Clock::duration>(
                          slice_took * (ease * (asked ? kRestWhenAsked : kMostRest)));
}

double CheckpointPolicy::Pressure(Clock::time_point now) const {
  const double busy = Backlog() / kBusyBacklog;
  if (!options_.timed_checkpoints) return busy;
  const std::chrono::duration<double> lag =
      std::clamp<Clock::duration>(kLagPerPlayer * dirty_players_.load(), 2 * kLeastLag,
                                  absl::ToChronoNanoseconds(options_.checkpoint_lag));
  return std::max(busy, (now - std::min(now, oldest_time_.load())) / lag);
}

absl::Duration CheckpointPolicy::Lag() const {
  const Clock::time_point now = Clock::now();
  return absl::FromChrono(now - std::min(now, oldest_time_.load()));
}

double CheckpointPolicy::Backlog() const {
  const size_t closings_allowed = kClosingsAllowed + dirty_players_ / 4;
  return std::max(
      static_cast<double>(journal_bytes_.load()) / static_cast<double>(options_.journal_bytes),
      static_cast<double>(closings_) / static_cast<double>(closings_allowed));
}

}  // namespace playvane
