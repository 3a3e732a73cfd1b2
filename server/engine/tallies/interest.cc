#include "server/engine/tallies/interest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace playvane {
namespace {

// The usual share needs this many blocks, and follows about the latest this many.
constexpr int kLeastUsualBlocks = 3;
constexpr int kMostUsualBlocks = 100;
// A rise counts if it is this large, and this many standard errors.
constexpr float kLeastIdleRise = 0.3F;
constexpr float kLeastIdleErrors = 4;
// A few blocks may agree by chance, so their variance is taken to be this at least.
constexpr float kLeastBlockVariance = 0.02F;

// Habits are judged from the eight weeks up to the last day of play, and need this many days.
constexpr uint32_t kHabitDays = 56;
constexpr size_t kLeastHabitDays = 3;
// An absence is long at this many times the mean gap between those days.
constexpr uint32_t kLongAbsenceGaps = 4;
constexpr uint32_t kLeftAfterDays = 30;

bool IsLongAway(const DaySet& played, uint32_t away) {
  std::vector<uint32_t> days = played.Days();
  std::erase_if(days, [&](uint32_t day) { return day + kHabitDays < played.last(); });
  return days.size() >= kLeastHabitDays &&
         away * (days.size() - 1) >= size_t{kLongAbsenceGaps} * (days.back() - days.front());
}

}  // namespace

void Idleness::CloseBlock() {
  const bool was_risen = Risen();
  const float oldest = static_cast<float>(recent_[0]) / kBlockActions;
  recent_ = {recent_[1], recent_[2], std::exchange(open_neutral_, 0)};
  open_actions_ = 0;
  if (was_risen) return;
  if (blocks_ < std::ssize(recent_) + kMostUsualBlocks) ++blocks_;
  const auto usual_blocks = static_cast<float>(blocks_ - std::ssize(recent_));
  if (usual_blocks <= 0) return;
  // Welford's update, which becomes a moving average once the count has stopped rising.
  const float distance = oldest - usual_;
  usual_ += distance / usual_blocks;
  variance_ += (distance * (oldest - usual_) - variance_) / usual_blocks;
}

bool Idleness::Risen() const {
  const auto recent_blocks = static_cast<float>(recent_.size());
  const float usual_blocks = static_cast<float>(blocks_) - recent_blocks;
  if (usual_blocks < kLeastUsualBlocks) return false;
  const auto neutral = static_cast<float>(std::accumulate(recent_.begin(), recent_.end(), 0));
  const float rise = neutral / (recent_blocks * kBlockActions) - usual_;
  const float squared_error =
      std::max(variance_, kLeastBlockVariance) * (1 / recent_blocks + 1 / usual_blocks);
  return rise >= kLeastIdleRise &&
         rise * rise >= kLeastIdleErrors * kLeastIdleErrors * squared_error;
}

bool IsLosingInterest(const Idleness& idleness, const DaySet& played, uint32_t today) {
  const uint32_t away = today - std::min(today, played.last());
  if (away > kLeftAfterDays) return false;
  return idleness.Risen() || (away >= kLongAbsenceGaps && IsLongAway(played, away));
}

}  // namespace playvane
