#include "client/logs/log_values.h"

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "base/text/cell_values.h"
#include "client/logs/formats/date_text.h"

namespace playvane {
namespace {

absl::string_view AsAbslView(std::string_view text) { return {text.data(), text.size()}; }

// A way to count time from an epoch. The ranges start in about 2001, and do not overlap.
struct TimeCount {
  double least;
  double most;
  // One unit is micros / per microseconds.
  int64_t micros;
  int64_t per;
  int64_t seconds_before_1970;
};

constexpr std::array<TimeCount, 6> kTimeCounts = {{
    {1e9, 1e10, 1'000'000, 1, 0},
    {1e12, 1e13, 1'000, 1, 0},
    {1e15, 1e16, 1, 1, 0},
    {1e18, 9e18, 1, 1'000, 0},
    // Windows' file times, from 1601, and the ticks of .NET and Unreal, from the year 1.
    {1.262e17, 1.58e17, 1, 10, 11'644'473'600},
    {6.311e17, 6.63e17, 1, 10, 62'135'596'800},
}};

// Spreadsheets count days from 30 December 1899. These are in 2001 and 2064.
constexpr double kFirstSerial = 36'892;
constexpr double kLastSerial = 60'000;
constexpr double kSerialOf1970 = 25'569;

// `whole` is `number` without its fraction, and has the digits that a double loses.
std::optional<LogTime> TimeOfNumber(double number, int64_t whole) {
  for (const TimeCount& count : kTimeCounts) {
    if (number < count.least || number >= count.most) continue;
    const double fraction = number - std::trunc(number);
    return LogTime{whole * count.micros / count.per - count.seconds_before_1970 * 1'000'000 +
                   std::llround(fraction * static_cast<double>(count.micros))};
  }
  if (number >= 1e12) return std::nullopt;
  LogTime time{std::llround(number * 1e6), /*is_date=*/false};
  if (number >= kFirstSerial && number < kLastSerial) {
    time.other_date = std::llround((number - kSerialOf1970) * 86'400'000) * 1'000;
  }
  return time;
}

// 45322,76 has a decimal comma. 1,200 may have one or not.
bool HasDecimalComma(std::string_view text) {
  const size_t comma = text.find(',');
  return comma != std::string_view::npos && comma == text.rfind(',') &&
         (comma > 3 || text.size() - comma != 4 || text.starts_with("0,"));
}

std::optional<LogTime> ParseCountedTime(std::string_view text) {
  if (int64_t whole = 0; absl::SimpleAtoi(AsAbslView(text), &whole)) {
    return whole < 0 ? std::nullopt : TimeOfNumber(static_cast<double>(whole), whole);
  }
  if (text.find_first_not_of("0123456789.,eE+-") != std::string_view::npos) return std::nullopt;
  // A spreadsheet saves a long number as it shows it, and 1.70672E+12 has lost the hour.
  if (const size_t exponent = text.find("E+"); exponent <= 7 && IsRoundedId(text)) {
    return std::nullopt;
  }
  std::string spelled(text);
  if (HasDecimalComma(text)) spelled[text.find(',')] = '.';
  if (double number = 0; absl::SimpleAtod(spelled, &number)) {
    if (number < 0 || number >= 9e18) return std::nullopt;
    return TimeOfNumber(number, static_cast<int64_t>(number));
  }
  // Only a Unix time is long enough for the marks between its thousands to be beyond doubt.
  const std::optional<int64_t> grouped = ParseLogOrder(text);
  if (!grouped || *grouped < 1'000'000'000) return std::nullopt;
  return TimeOfNumber(static_cast<double>(*grouped), *grouped);
}

// "/Date(1706724300000+0100)/", as .NET's older serializers write. The count is in UTC, whatever
// the offset.
std::optional<LogTime> ParseDotNetJsonDate(absl::string_view text) {
  if (!(absl::ConsumePrefix(&text, "/Date(") && absl::ConsumeSuffix(&text, ")/")) &&
      !(absl::ConsumePrefix(&text, "\\/Date(") && absl::ConsumeSuffix(&text, ")\\/"))) {
    return std::nullopt;
  }
  int64_t millis = 0;
  if (!absl::SimpleAtoi(text.substr(0, text.find_first_of("+-")), &millis)) return std::nullopt;
  return millis < 10'000'000'000'000 ? std::optional(LogTime{millis * 1'000}) : std::nullopt;
}

LogTime TimeOfReadings(const DateReadings& date) {
  using enum LogTime::DayPlace;
  if (!date.month_first) return {.micros = *date.day_first, .day_place = kFirst};
  LogTime time{*date.month_first};
  if (!date.order_is_open) return time;
  time.day_place = date.day_first ? kNoMatter : kSecond;
  if (date.day_first && date.day_first != date.month_first) {
    time.day_place = kEither;
    time.other_date = date.day_first;
  }
  return time;
}

// A clock time, or a duration as Go writes it: "1m30.5s".
std::optional<LogTime> ParseDatelessTime(std::string_view text) {
  std::optional<int64_t> micros = ParseClockText(text);
  if (absl::Duration span; text.ends_with('s') && absl::ascii_isdigit(text.front()) &&
                           absl::ParseDuration(AsAbslView(text), &span) &&
                           span < absl::Hours(100'000)) {
    micros = absl::ToInt64Microseconds(span);
  }
  if (!micros) return std::nullopt;
  return LogTime{.micros = *micros, .is_date = false, .is_clock = true};
}

}  // namespace

std::optional<int64_t> ParseLogOrder(std::string_view cell) {
  const absl::string_view text = AsAbslView(cell);
  int64_t order = 0;
  if (absl::SimpleAtoi(text, &order)) return order;
  if (double number = 0; absl::StrContains(text, 'E') && absl::SimpleAtod(text, &number)) {
    const bool is_exact = number == std::trunc(number) && std::abs(number) <= 0x1p53;
    return is_exact ? std::optional<int64_t>(std::llround(number)) : std::nullopt;
  }

  // "1.000" may be one or a thousand. If it is one, the whole column has three decimals, and
  // reading them all as thousands keeps the order.
  std::vector<std::string> groups = absl::StrSplit(
      absl::StrReplaceAll(text, {{"\u00a0", " "}, {"\u202f", " "}}), absl::ByAnyChar(",.' "));
  if (groups.size() > 1 && (groups.back() == "0" || groups.back() == "00")) groups.pop_back();
  std::string digits = groups.front();
  for (size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != 3) return std::nullopt;
    digits += groups[i];
  }
  if (absl::SimpleAtoi(digits, &order)) return order;
  return std::nullopt;
}

std::optional<LogTime> ParseLogTime(std::string_view text, bool allow_two_meanings) {
  if (const std::optional<DateReadings> date = ParseDateText(text)) {
    LogTime time = TimeOfReadings(*date);
    time.short_year = date->short_year;
    return time.other_date && !allow_two_meanings ? std::nullopt : std::optional(time);
  }
  if (const std::optional<LogTime> time = ParseCountedTime(text)) return time;
  if (const std::optional<LogTime> time = ParseDatelessTime(text)) return time;
  return ParseDotNetJsonDate(AsAbslView(text));
}

}  // namespace playvane
