#include "server/engine/tallies/favorite_history.h"

#include <algorithm>
#include <cstddef>

namespace playvane {
namespace {

// At four bytes each. It covers two months of a player who wavers daily, and years of most.
constexpr size_t kChangesRemembered = 64;

}  // namespace

void FavoriteHistory::Set(uint32_t day, uint32_t favorite) {
  if (!changes_.empty() && changes_.back().day == day) changes_.pop_back();
  if (On(day) != favorite) changes_.push_back({day, favorite});
  if (changes_.size() <= kChangesRemembered) return;
  changes_.erase(changes_.begin());
  DoubtBefore(changes_.front().day);
}

uint32_t FavoriteHistory::On(uint32_t day) const {
  const auto latest = std::find_if(changes_.rbegin(), changes_.rend(),
                                   [&](const Change& change) { return change.day <= day; });
  return latest == changes_.rend() ? 0 : latest->favorite;
}

void FavoriteHistory::DoubtBefore(uint32_t day) { known_from_ = std::max(known_from_, day); }

}  // namespace playvane
