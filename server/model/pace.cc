#include "server/model/pace.h"

#include <algorithm>

namespace playvane {
namespace {

// A burst is three gaps in a row of at most a quarter of a second, or nine of under a half.
constexpr uint64_t kRapidGapMs = 250;
constexpr uint64_t kQuickGapMs = 500;
constexpr int kBurstHeat = 9;
constexpr int kRapidHeat = 3;
constexpr uint16_t kCalmActions = 200;
// A player who does nothing for longer has left the keyboard.
constexpr uint64_t kLongestDwellMs = 120'000;
// Bounds the work of one event, where the interval is set far below the gaps between events.
constexpr uint64_t kMostChoicesAtOnce = 8;

}  // namespace

absl::InlinedVector<Choice, 2> Pace::Act(const PaceRules& rules, const Choice& choice, bool answer,
                                         std::optional<uint64_t> play_time_ms) {
  if (!play_time_ms) {
    Stop();
    return {choice};
  }
  const size_t due = Advance(rules, *play_time_ms);
  absl::InlinedVector<Choice, 2> choices(due, held_);
  const bool timed =
      rules.mode == PaceMode::kByTime || (rules.mode == PaceMode::kAuto && calm_left_ > 0);
  holding_ = timed && !answer;
  holding_ ? void(held_ = choice) : choices.push_back(choice);
  return choices;
}

size_t Pace::Advance(const PaceRules& rules, uint64_t play_time_ms) {
  const uint64_t gap_ms = running_ && play_time_ms > clock_ms_ ? play_time_ms - clock_ms_ : 0;
  clock_ms_ = play_time_ms;
  running_ = true;
  const uint64_t dwell_ms = std::min(gap_ms, kLongestDwellMs);
  played_ms_ += dwell_ms;
  // A clock that stands still, as a game's does between turns, shows nothing.
  if (gap_ms > 0) NoteGap(gap_ms);
  if (!holding_) return 0;

  const size_t account = held_.type == kNeutral ? 0 : held_.type + 1;
  // Starting at half rounds each type's time to the nearest choice.
  if (owed_ms_.size() <= account) owed_ms_.resize(account + 1, rules.interval_ms / 2);
  const uint64_t owed_ms = owed_ms_[account] + dwell_ms;
  owed_ms_[account] = owed_ms % rules.interval_ms;
  return std::min(owed_ms / rules.interval_ms, kMostChoicesAtOnce);
}

void Pace::NoteGap(uint64_t gap_ms) {
  const int warmth = gap_ms <= kRapidGapMs ? kRapidHeat : 1;
  heat_ = gap_ms < kQuickGapMs ? std::min(heat_ + warmth, kBurstHeat) : 0;
  calm_left_ = heat_ == kBurstHeat ? kCalmActions : std::max(calm_left_ - 1, 0);
}

void Pace::Transfer(Archive& archive) {
  archive(clock_ms_, played_ms_, running_, holding_, heat_, calm_left_, owed_ms_);
  if (!holding_) return;
  archive(held_.type, held_.offer.types, held_.offer.known, held_.offer.placed, held_.location);
  archive.Require(IsTypeOrNeutral(held_.type));
}

}  // namespace playvane
