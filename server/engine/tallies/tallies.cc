#include "server/engine/tallies/tallies.h"

#include <algorithm>
#include <utility>

namespace playvane {

void TallyChanges::AddRun(uint32_t game, const TallyKey& first, std::span<const double> changes) {
  auto& sums = changes_[{game, TallyKind(first.kind, first.label), first.period, first.a, first.b}];
  sums.resize(changes.size());
  for (size_t i = 0; i < changes.size(); ++i) sums[i] += changes[i];
}

void TallyChanges::MoveTo(std::vector<TallyRow>& rows) {
  for (const auto& [key, sums] : changes_) {
    const auto [game, kind, period, a, b] = key;
    for (uint32_t i = 0; i < sums.size(); ++i) {
      if (sums[i] != 0) rows.push_back({game, kind, a, b + i, sums[i], period});
    }
  }
  changes_.clear();
  std::ranges::sort(rows, {}, [](const TallyRow& row) {
    return Key(row.game, row.kind, row.period, row.a, row.b);
  });
}

void PendingTallies::Put(const Change& change) {
  // Repeats are usually recent, and a longer search would make many distinct names quadratic.
  constexpr size_t kSearched = 32;
  if (change.amount == 0) return;
  for (Change& earlier : std::span(changes_).last(std::min(changes_.size(), kSearched))) {
    if (earlier.key == change.key && earlier.dated == change.dated) {
      earlier.amount += change.amount;
      return;
    }
  }
  changes_.push_back(change);
}

void PendingTallies::MoveTo(uint32_t game, TallyChanges& changes) {
  for (const auto& [key, dated, amount] : std::exchange(changes_, {}))
    dated ? changes.AddDated(game, key, amount) : changes.Add(game, key, amount);
}

}  // namespace playvane
