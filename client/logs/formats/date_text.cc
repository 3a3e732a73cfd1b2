#include "client/logs/formats/date_text.h"

#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace playvane {
namespace {

constexpr int64_t kMicrosInSecond = 1'000'000;
constexpr int64_t kMicrosInMinute = 60 * kMicrosInSecond;
constexpr int64_t kMicrosInHour = 60 * kMicrosInMinute;
constexpr int64_t kMicrosInDay = 24 * kMicrosInHour;

constexpr std::array kMonthNames = {"january",   "february", "march",    "april",
                                    "may",       "june",     "july",     "august",
                                    "september", "october",  "november", "december"};
constexpr std::array kWeekdayNames = {"monday", "tuesday",  "wednesday", "thursday",
                                      "friday", "saturday", "sunday"};

// Hours east of UTC: the names of RFC 5322, section 4.3, and others that have only one meaning.
constexpr std::array<std::pair<const char*, int>, 20> kZoneNames = {
    {{"Z", 0},    {"UTC", 0},  {"GMT", 0},  {"UT", 0},   {"EST", -5}, {"EDT", -4}, {"CST", -6},
     {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}, {"WET", 0},  {"WEST", 1},
     {"CET", 1},  {"CEST", 2}, {"EET", 2},  {"EEST", 3}, {"JST", 9},  {"KST", 9}}};

// Takes parts from the front of a text. A call that fails takes nothing.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  char Peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  size_t DigitsAhead() const {
    size_t count = 0;
    while (absl::ascii_isdigit(Peek(count))) ++count;
    return count;
  }

  bool Take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  // The character taken, or zero.
  char TakeOneOf(std::string_view characters) {
    const char next = Peek();
    for (const char c : characters) {
      if (c != next) continue;
      rest_.remove_prefix(1);
      return next;
    }
    return '\0';
  }

  // Unicode's locale data puts a narrow no-break space before "PM".
  bool TakeSpaces() {
    const size_t before = rest_.size();
    while (Take(" ") || Take("\u202f") || Take("\u00a0")) {
    }
    return rest_.size() < before;
  }

  // Takes as many digits as there are, up to `most`.
  bool TakeNumber(size_t least, size_t most, int& number) {
    size_t count = 0;
    int value = 0;
    for (; count < most && absl::ascii_isdigit(Peek(count)); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    if (count < least) return false;
    rest_.remove_prefix(count);
    number = value;
    return true;
  }

  // Digits after a decimal mark, in millionths.
  int64_t TakeFraction() {
    int64_t millionths = 0;
    int digit = 0;
    for (int64_t worth = 100'000; TakeNumber(1, 1, digit); worth /= 10) millionths += worth * digit;
    return millionths;
  }

  absl::string_view WordAhead() const {
    size_t count = 0;
    while (absl::ascii_isalpha(Peek(count))) ++count;
    return {rest_.data(), count};
  }

  bool TakeWord(absl::string_view word) {
    if (!absl::EqualsIgnoreCase(WordAhead(), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // Takes one of `names`, whole or cut to three letters or more. Its place counts from 1.
  bool TakeName(std::span<const char* const> names, int& place) {
    const absl::string_view word = WordAhead();
    for (size_t i = 0; word.size() >= 3 && i < names.size(); ++i) {
      if (!absl::StartsWithIgnoreCase(names[i], word)) continue;
      place = static_cast<int>(i) + 1;
      rest_.remove_prefix(word.size());
      Take(".");
      return true;
    }
    return false;
  }

  void TakeThrough(char last) {
    if (const size_t at = rest_.find(last); at != std::string_view::npos) {
      rest_.remove_prefix(at + 1);
    }
  }

 private:
  std::string_view rest_;
};

struct WrittenDate {
  // Zero if it follows the clock time, as in "Wed Jan 31 18:05:00 2024".
  int year = 0;
  // The first and the second number, if `order_is_open`.
  int month = 0;
  int day = 0;
  bool order_is_open = false;
  bool short_year = false;
};

// Two digits are read as strptime's %y.
bool TakeYear(DateScanner& in, int& year) {
  const size_t digits = in.DigitsAhead();
  if ((digits != 2 && digits != 4) || !in.TakeNumber(digits, digits, year)) return false;
  if (digits == 2) year += year < 69 ? 2000 : 1900;
  return year > 0;
}

// 2024-01-31, 2024/1/31, 2024.01.31 and 2024. 1. 31.
bool TakeYearFirstDate(DateScanner& in, WrittenDate& date) {
  in.TakeNumber(4, 4, date.year);
  const char mark = in.TakeOneOf("-/.");
  const bool spaced = mark == '.' && in.TakeSpaces();
  if (mark == '\0' || !in.TakeNumber(1, 2, date.month) || !in.Take({&mark, 1})) return false;
  if (spaced) in.TakeSpaces();
  if (!in.TakeNumber(1, 2, date.day) || in.DigitsAhead() > 0) return false;
  if (spaced) in.Take(".");
  return date.year > 0;
}

// 31 Jan 2024, 31-Jan-24, 31.01.2024, and 01/02/2024 or 01-02-2024 in either order.
bool TakeYearLastDate(DateScanner& in, WrittenDate& date) {
  if (!in.TakeNumber(1, 2, date.day)) return false;
  const char mark = in.TakeOneOf("-/.");
  in.TakeSpaces();
  if (in.TakeName(kMonthNames, date.month)) {
    in.TakeOneOf("-/,");
    in.TakeSpaces();
    return TakeYear(in, date.year);
  }
  if (mark == '\0' || !in.TakeNumber(1, 2, date.month) || !in.Take({&mark, 1})) return false;
  in.TakeSpaces();
  date.short_year = in.DigitsAhead() == 2;
  if (!TakeYear(in, date.year)) return false;
  date.order_is_open = mark != '.';
  if (date.order_is_open) std::swap(date.day, date.month);
  // 01.02.24 alone may be a version or a clock time, and 24-01-31 may start with the year.
  return !date.short_year || mark == '/' || (mark == '.' && !in.done());
}

// Jan 31, 2024, or Jan 31 before a clock time.
bool TakeMonthFirstDate(DateScanner& in, WrittenDate& date) {
  if (!in.TakeName(kMonthNames, date.month)) return false;
  in.TakeSpaces();
  if (!in.TakeNumber(1, 2, date.day) || in.DigitsAhead() > 0) return false;
  in.Take(",");
  in.TakeSpaces();
  return in.DigitsAhead() != 4 || TakeYear(in, date.year);
}

bool TakeDate(DateScanner& in, WrittenDate& date) {
  if (int weekday = 0; in.TakeName(kWeekdayNames, weekday)) {
    in.Take(",");
    in.TakeSpaces();
  }
  const size_t digits = in.DigitsAhead();
  if (digits == 0) return TakeMonthFirstDate(in, date);
  if (digits <= 2) return TakeYearLastDate(in, date);
  if (digits == 4) return TakeYearFirstDate(in, date);
  // Eight digits alone are a number.
  return in.TakeNumber(4, 4, date.year) && in.TakeNumber(2, 2, date.month) &&
         in.TakeNumber(2, 2, date.day) && !in.done() && date.year >= 1970 && date.year < 2100;
}

// False if "AM" or "PM" follows an hour that cannot have it.
bool TakeHalfOfDay(DateScanner& in, int& hour) {
  DateScanner ahead = in;
  ahead.TakeSpaces();
  const char half = ahead.TakeOneOf("AaPp");
  if (half == '\0' || !(ahead.TakeWord("m") || ahead.Take(".m.") || ahead.Take(". m.")))
    return true;
  in = ahead;
  if (hour > 12) return false;
  hour = hour % 12 + (absl::ascii_tolower(half) == 'p' ? 12 : 0);
  return true;
}

// 18:05, 18:05:10.25, 6:05:10 PM, 18.05.10:250 and 18-05-10. `marks` may follow the hour.
bool TakeClock(DateScanner& in, std::string_view marks, int last_hour, int64_t& micros) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!in.TakeNumber(1, 4, hour)) return false;
  const char mark = in.TakeOneOf(marks);
  if (mark == '\0' || !in.TakeNumber(2, 2, minute)) return false;
  micros = 0;
  if (in.Take({&mark, 1})) {
    if (!in.TakeNumber(2, 2, second)) return false;
    if (absl::ascii_isdigit(in.Peek(1)) && in.TakeOneOf(".,:") != '\0') micros = in.TakeFraction();
  }
  if (in.DigitsAhead() > 0 || !TakeHalfOfDay(in, hour)) return false;
  micros += hour * kMicrosInHour + minute * kMicrosInMinute + second * kMicrosInSecond;
  // The sixtieth is a leap second.
  return hour <= last_hour && minute < 60 && second <= 60;
}

// 180510, 180510.25 and 180510250.
bool TakeCompactClock(DateScanner& in, int64_t& micros) {
  int clock = 0;
  in.TakeNumber(6, 6, clock);
  if (in.DigitsAhead() != 0 && in.DigitsAhead() != 3) return false;
  in.TakeOneOf(".,");
  micros = clock / 10'000 * kMicrosInHour + clock / 100 % 100 * kMicrosInMinute +
           clock % 100 * kMicrosInSecond + in.TakeFraction();
  return clock < 240'000 && clock / 100 % 100 < 60 && clock % 100 <= 60;
}

bool TakeClockAfterDate(DateScanner& in, int64_t& micros) {
  in.TakeSpaces();
  if (in.TakeOneOf("Tt,-_:@") == '\0') in.TakeWord("at");
  in.TakeSpaces();
  return in.DigitsAhead() >= 6 ? TakeCompactClock(in, micros)
                               : TakeClock(in, ":.-", /*last_hour=*/23, micros);
}

// +01:00, +0100, +01 and +1.
bool TakeOffset(DateScanner& in, int64_t& micros) {
  DateScanner ahead = in;
  const char sign = ahead.TakeOneOf("+-");
  int hours = 0;
  int minutes = 0;
  if (sign == '\0' || !ahead.TakeNumber(1, ahead.DigitsAhead() == 3 ? 1 : 2, hours)) return false;
  if ((ahead.Take(":") || ahead.DigitsAhead() > 0) && !ahead.TakeNumber(2, 2, minutes))
    return false;
  if (hours > 23 || minutes > 59) return false;
  micros = (sign == '+' ? 1 : -1) * (hours * kMicrosInHour + minutes * kMicrosInMinute);
  in = ahead;
  return true;
}

// What follows an offset and adds nothing to it: Go's "CET m=+0.25", JavaScript's "(Central
// European Standard Time)" and Java's "[Europe/Paris]".
void TakeZoneRemarks(DateScanner& in) {
  in.TakeSpaces();
  if (int64_t again = 0; !TakeOffset(in, again) && absl::ascii_isupper(in.Peek())) {
    in.TakeWord(in.WordAhead());
  }
  in.TakeSpaces();
  if (in.Peek() == '(') in.TakeThrough(')');
  if (in.Peek() == '[') in.TakeThrough(']');
  if (in.Take("m=+") || in.Take("m=-")) {
    in.TakeFraction();
    if (in.Take(".")) in.TakeFraction();
  }
}

// How far the zone is ahead of UTC, or zero if none is named.
int64_t TakeZone(DateScanner& in) {
  in.TakeSpaces();
  int64_t offset = 0;
  bool named = false;
  for (const auto& [name, hours] : kZoneNames) {
    if (in.Peek() != name[0] || !in.TakeWord(name)) continue;
    offset = hours * kMicrosInHour;
    named = true;
    break;
  }
  if (((offset == 0 && TakeOffset(in, offset)) || named) && !in.done()) TakeZoneRemarks(in);
  return offset;
}

std::optional<int64_t> MomentOf(int year, int month, int day, int64_t since_midnight) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kMicrosInDay + since_midnight;
}

}  // namespace

std::optional<DateReadings> ParseDateText(std::string_view text) {
  // As the lines of Unreal's logs start.
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  DateScanner in(text);
  WrittenDate date;
  if (!TakeDate(in, date)) return std::nullopt;
  int64_t clock = 0;
  if (!in.done()) {
    if (!TakeClockAfterDate(in, clock)) return std::nullopt;
    clock -= TakeZone(in);
  }
  if (date.year == 0 && (in.DigitsAhead() != 4 || !TakeYear(in, date.year))) return std::nullopt;
  if (!in.done()) return std::nullopt;

  DateReadings readings{date.order_is_open, MomentOf(date.year, date.month, date.day, clock)};
  readings.day_first =
      date.order_is_open ? MomentOf(date.year, date.day, date.month, clock) : readings.month_first;
  readings.short_year = date.short_year;
  return readings.month_first || readings.day_first ? std::optional(readings) : std::nullopt;
}

std::optional<int64_t> ParseClockText(std::string_view text) {
  DateScanner in(text);
  int days = 0;
  if (in.Peek(in.DigitsAhead()) == '.' && !(in.TakeNumber(1, 4, days) && in.Take("."))) {
    return std::nullopt;
  }
  int64_t micros = 0;
  if (!TakeClock(in, ":", /*last_hour=*/9999, micros) || !in.done()) return std::nullopt;
  return days * kMicrosInDay + micros;
}

}  // namespace playvane
