// Dates and clock times that are written out, as opposed to counted from an epoch.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace playvane {

// The moments that a text can mean, in microseconds since 1970. At least one is set.
struct DateReadings {
  // Whether the date is like 01/02/2024, whose form does not say where the day stands. If not,
  // both readings are the same.
  bool order_is_open = false;
  std::optional<int64_t> month_first;
  std::optional<int64_t> day_first;
  // Whether it is three short numbers, as 24/01/31 is. The year is then taken to be the last.
  bool short_year = false;
};

// Reads a date, then perhaps a clock time, then perhaps a zone. Without a zone it is in UTC.
// Abseil's parser takes one format at a time, and logs combine these three parts in hundreds of
// ways.
std::optional<DateReadings> ParseDateText(std::string_view text);

// Microseconds in "18:05:10", "6:05 PM", "36:00:00.5" or .NET's "1.12:00:00".
std::optional<int64_t> ParseClockText(std::string_view text);

}  // namespace playvane
