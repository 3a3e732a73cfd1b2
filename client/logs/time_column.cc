#include "client/logs/time_column.h"

#include <algorithm>
#include <limits>

namespace playvane {
namespace {

// A mark is the time itself, or else counts up from here, far below any time, into readings_.
constexpr int64_t kFirstOpenMark = std::numeric_limits<int64_t>::min() + 1;

}  // namespace

bool TimeColumn::Fits(const LogTime& time) const {
  return empty() || (time.is_date == first_.is_date && time.is_clock == first_.is_clock &&
                     time.slashed() == first_.slashed());
}

int64_t TimeColumn::Add(const LogTime& time) {
  if (count_++ == 0) first_ = time;
  day_first_ = day_first_ || time.day_place == LogTime::DayPlace::kFirst;
  month_first_ = month_first_ || time.day_place == LogTime::DayPlace::kSecond;
  if (time.short_year) {
    const auto [earliest, latest] = short_years_.value_or(std::pair(time.micros, time.micros));
    short_years_ = {std::min(earliest, time.micros), std::max(latest, time.micros)};
  }
  if (!time.other_date) return time.micros;
  if (!time.is_date) {
    ++serials_;
    has_fraction_ = has_fraction_ || time.micros % 1'000'000 != 0;
  }
  readings_.push_back({time.micros, *time.other_date});
  return kFirstOpenMark + static_cast<int64_t>(readings_.size() - 1);
}

bool TimeColumn::may_start_with_year() const {
  constexpr int64_t kFiveYears = int64_t{5} * 365 * 86'400 * 1'000'000;
  return short_years_ && short_years_->second - short_years_->first > kFiveYears;
}

TimeScale TimeColumn::scale() const {
  if (empty()) return TimeScale::kOrdinal;
  if (first_.is_date || is_serial()) return TimeScale::kDate;
  return first_.is_clock ? TimeScale::kClock : TimeScale::kOrdinal;
}

int64_t TimeColumn::Micros(int64_t mark, bool day_first) const {
  if (mark >= kFirstOpenMark + static_cast<int64_t>(readings_.size())) return mark;
  const Readings& readings = readings_[mark - kFirstOpenMark];
  return (first_.is_date ? day_first : is_serial()) ? readings.other : readings.usual;
}

}  // namespace playvane
