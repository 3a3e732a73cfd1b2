#include "server/engine/tallies/day_set.h"

#include <algorithm>
#include <iterator>

#include "server/games/limits.h"

namespace playvane {

DaySet DaySet::WithEnds(uint32_t first, uint32_t last) {
  DaySet days;
  if (last == 0) return days;
  if (first < last) days.Add(first);
  days.Add(last);
  days.whole_from_ = last;
  return days;
}

DaySet DaySet::Union(const DaySet& a, const DaySet& b) {
  std::vector<uint32_t> all;
  std::ranges::set_union(a.Days(), b.Days(), std::back_inserter(all));
  DaySet days;
  for (const uint32_t day : all) days.Add(day);
  days.whole_from_ = std::max({days.whole_from_, a.whole_from_, b.whole_from_});
  return days;
}

void DaySet::Add(uint32_t day) {
  constexpr size_t kMostBytes = limits::kDaysPerSummary / 8 + 2;
  if (first_ == 0) first_ = day;
  const size_t added = last_ == 0 ? 1 : day / 8 - last_ / 8;
  bits_.insert(0, std::min(added, kMostBytes), '\0');
  bits_[0] = static_cast<char>(bits_[0] | 1 << day % 8);
  last_ = day;
  if (bits_.size() <= kMostBytes) return;
  bits_.resize(kMostBytes);
  whole_from_ = std::max(whole_from_, FirstBit());
}

uint32_t DaySet::FirstBit() const {
  const auto bytes = static_cast<uint32_t>(bits_.size());
  return (last_ / 8 + 1 - std::min(bytes, last_ / 8 + 1)) * 8;
}

bool DaySet::Has(uint32_t day) const {
  return (static_cast<uint8_t>(bits_[last_ / 8 - day / 8]) >> day % 8 & 1) != 0;
}

std::vector<uint32_t> DaySet::Days() const {
  std::vector<uint32_t> days;
  if (first_ != 0) days.push_back(first_);
  for (uint32_t day = std::max(first_ + 1, FirstBit()); day <= last_; ++day) {
    if (Has(day)) days.push_back(day);
  }
  return days;
}

std::optional<bool> DaySet::Touches(DaySpan span) const {
  if (span.Holds(first_) || span.Holds(last_)) return true;
  for (uint32_t day = std::max(span.first, FirstBit()); day <= std::min(span.last, last_); ++day) {
    if (Has(day)) return true;
  }
  return span.first < whole_from_ ? std::nullopt : std::optional(false);
}

}  // namespace playvane
