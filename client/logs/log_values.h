// Numbers and times as logs and spreadsheets spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace playvane {

// Reads a whole number, also when a spreadsheet made it "12.0", "1,200" or "1.2E+03".
std::optional<int64_t> ParseLogOrder(std::string_view cell);

struct LogTime {
  // Where the day stands in a date with slashes and the year last. 01/01/2024 is kNoMatter.
  enum class DayPlace : uint8_t { kNotSlashed, kFirst, kSecond, kEither, kNoMatter };

  bool slashed() const { return day_place != DayPlace::kNotSlashed; }

  // Since 1970 if `is_date`. Otherwise millionths of the log's own unit.
  int64_t micros = 0;
  // False for a number too small to be a Unix time, such as seconds of play.
  bool is_date = true;
  DayPlace day_place = DayPlace::kNotSlashed;
  // Whether it is a clock time or a duration, with no date. Then `micros` are real microseconds.
  bool is_clock = false;
  // A second meaning, since 1970: with the day first for DayPlace::kEither, and for a number such
  // as 45322.76 the date that a spreadsheet means by it. A TimeColumn chooses between the two.
  std::optional<int64_t> other_date;
  // As in DateReadings.
  bool short_year = false;
};

// Reads a date and time that has one meaning, in UTC unless it names an offset, a clock time, or a
// number. The size of a number tells whether it is a Unix time, in seconds, milliseconds,
// microseconds or nanoseconds, or .NET's ticks. With `allow_two_meanings`, 01/02/2024 is read with
// the month first, as DayPlace::kEither. It is quick to refuse what is not a time.
std::optional<LogTime> ParseLogTime(std::string_view text, bool allow_two_meanings = false);

}  // namespace playvane
