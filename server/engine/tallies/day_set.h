#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/days.h"

namespace playvane {

// The days from `first` to `last`, both included.
struct DaySpan {
  bool operator==(const DaySpan&) const = default;
  bool Holds(uint32_t day) const { return day >= first && day <= last; }

  uint32_t first = 1;
  uint32_t last = kLastDay;
};

// The days on which something happened: the first, and a bit for each of the latest three years.
class DaySet {
 public:
  // One that may have had other days before `last`. A `last` of zero makes an empty one.
  static DaySet WithEnds(uint32_t first, uint32_t last);
  static DaySet Union(const DaySet& a, const DaySet& b);

  // `day` is later than last().
  void Add(uint32_t day);

  // Zero if it is empty.
  uint32_t first() const { return first_; }
  uint32_t last() const { return last_; }
  // Those that it remembers, in order.
  std::vector<uint32_t> Days() const;
  // Whether it has a day in `span`. Nothing if that may have been one that it does not remember.
  std::optional<bool> Touches(DaySpan span) const;

  void Transfer(Archive& archive) {
    archive(first_, last_, whole_from_, bits_);
    archive.Require(first_ <= last_ && last_ <= kLastDay && bits_.empty() == (last_ == 0));
  }

 private:
  bool Has(uint32_t day) const;
  // The earliest day that `bits_` has room for.
  uint32_t FirstBit() const;

  uint32_t first_ = 0;
  uint32_t last_ = 0;
  uint32_t whole_from_ = 0;  // Earlier days may be missing.
  std::string bits_;         // Eight days to a byte, the latest byte first.
};

}  // namespace playvane
