// What a column's times mean, which no one cell can always tell.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "client/logs/log_values.h"

namespace playvane {

enum class TimeScale : uint8_t {
  // A count in a unit that is not known, such as frames or turns. It only orders rows.
  kOrdinal,
  // Real microseconds with no date, as "18:05:10" gives. Differences are play time.
  kClock,
  // Real microseconds since 1970.
  kDate,
};

// Gathers the times of one column, or of a sample of it. 45322.76 is a spreadsheet's date only if
// every cell could be one, and 01/02/2024 starts with the day only if other cells do.
class TimeColumn {
 public:
  // Whether `time` is of the same kind as those added so far.
  bool Fits(const LogTime& time) const;
  // Takes a time that fits. Returns a mark, which Micros turns into the time once all are added.
  // It is never the lowest int64_t.
  int64_t Add(const LogTime& time);

  bool empty() const { return count_ == 0; }
  TimeScale scale() const;
  // Whether the cells are a spreadsheet's counts of days.
  bool is_serial() const { return serials_ == count_ && has_fraction_; }
  // Whether some date can only start with the day, or only with the month.
  bool shows_day_first() const { return day_first_; }
  bool shows_month_first() const { return month_first_; }
  // Whether dates such as 24/01/31 lie so many years apart that their last number may be the day.
  bool may_start_with_year() const;

  // In the unit of scale(), or in millionths if that is kOrdinal. `day_first` decides the dates
  // that can be read both ways.
  int64_t Micros(int64_t mark, bool day_first) const;

 private:
  struct Readings {
    int64_t usual;
    int64_t other;
  };

  LogTime first_;
  uint64_t count_ = 0;
  uint64_t serials_ = 0;
  bool has_fraction_ = false;
  bool day_first_ = false;
  bool month_first_ = false;
  // The earliest and the latest of the dates that have a short year.
  std::optional<std::pair<int64_t, int64_t>> short_years_;
  // Of the cells that have two.
  std::deque<Readings> readings_;
};

}  // namespace playvane
