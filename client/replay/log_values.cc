#include "client/replay/log_values.h"

#include <cmath>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"

namespace playvane {
namespace {

// Dates with slashes and the year last are left out: 01/02/2024 has two meanings.
const std::vector<std::string>& DateFormats() {
  static const std::vector<std::string> formats = [] {
    std::vector<std::string> all;
    for (const char* date :
         {"%E4Y-%m-%d", "%E4Y/%m/%d", "%d.%m.%E4Y", "%d %b %E4Y", "%d-%b-%E4Y", "%b %d, %E4Y"}) {
      for (const char* time : {"%ET%H:%M:%E*S%Ez", " %H:%M:%E*S", "%ET%H:%M:%E*S",
                               " %H:%M:%E*S %Ez", " %H:%M:%E*S UTC", " %H:%M", "%ET%H:%M", ""}) {
        all.push_back(absl::StrCat(date, time));
      }
    }
    return all;
  }();
  return formats;
}

std::optional<LogTime> ParseDate(const std::string& text) {
  // A log keeps to one format, so the search starts at the last one that fitted.
  thread_local size_t format = 0;
  const std::vector<std::string>& formats = DateFormats();
  for (size_t tries = 0; tries < formats.size(); ++tries, format = (format + 1) % formats.size()) {
    absl::Time time;
    if (absl::ParseTime(formats[format], text, &time, nullptr)) {
      // Abseil reads these two from words, whatever the format.
      if (time == absl::InfinitePast() || time == absl::InfiniteFuture()) break;
      return LogTime{absl::ToUnixMicros(time)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> ParseLogOrder(const std::string& text) {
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

std::optional<LogTime> ParseLogTime(const std::string& text) {
  double number = 0;
  if (!absl::SimpleAtod(text, &number)) return ParseDate(text);
  if (!(number >= 0)) return std::nullopt;
  // Unix times are taken to lie between September 2001 and the year 2286.
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    if (number >= 1e9 * per_second && number < 1e10 * per_second) {
      return LogTime{std::llround(number * (1e6 / per_second))};
    }
  }
  if (number >= 1e12) return std::nullopt;
  return LogTime{std::llround(number * 1e6), /*is_date=*/false};
}

bool IsRoundedId(const std::string& id) {
  double number = 0;
  return id.size() > 2 && (id[1] == '.' || id[1] == ',') &&
         (absl::StrContains(id, "E+") || absl::StrContains(id, "e+")) &&
         absl::SimpleAtod(id.substr(2), &number);
}

}  // namespace playvane
