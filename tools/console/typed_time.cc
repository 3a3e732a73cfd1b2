#include "tools/console/typed_time.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/log_values.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

constexpr absl::Duration kOneDay = absl::Hours(24);

std::string ApiTime(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

// A date stays a date, so that TimeSpan can tell it from its own midnight.
absl::StatusOr<std::string> InApiSpelling(const std::string& flag, const std::string& typed,
                                          absl::Time now) {
  const std::string text(absl::StripAsciiWhitespace(typed));
  if (typed.empty()) return "";
  if (text == "today") return DateText(now);
  if (text == "yesterday") return DateText(now - kOneDay);
  if (const std::optional<absl::Duration> ago = ParseTypedDuration(text)) {
    return ApiTime(std::max(now - *ago, absl::UnixEpoch()));
  }
  if (const std::optional<LogTime> date = ParseLogTime(text); date && date->is_date) {
    const absl::Time time = absl::FromUnixMicros(date->micros);
    // In any of a log's spellings, only a text that has no time of day can be given one.
    const std::optional<LogTime> noon = ParseLogTime(text + " 12:00:00");
    const bool whole_day = noon && absl::FromUnixMicros(noon->micros) == time + kOneDay / 2;
    return whole_day ? DateText(time) : ApiTime(time);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " ", Quoted(typed),
                   " is not a date such as 2026-05-31, a time such as 2026-05-31T18:00:00Z, or a "
                   "time ago such as 90m, 48h, 7d or 2w"));
}

}  // namespace

std::optional<absl::Duration> ParseTypedDuration(const std::string& text) {
  absl::string_view rest = text;
  absl::Duration total;
  // Abseil's units stop at hours.
  for (const auto& [unit, days] : {std::pair('w', 7), std::pair('d', 1)}) {
    const size_t end = rest.find_first_not_of("0123456789.");
    double count = 0;
    if (end < rest.size() && rest[end] == unit && absl::SimpleAtod(rest.substr(0, end), &count)) {
      total += count * days * kOneDay;
      rest.remove_prefix(end + 1);
    }
  }
  absl::Duration remainder;
  if (text.empty() || (!rest.empty() && !absl::ParseDuration(rest, &remainder)) ||
      remainder < absl::ZeroDuration()) {
    return std::nullopt;
  }
  return total + remainder;
}

absl::StatusOr<v1::DateRange> TypedSpan::Range(absl::Time now) const {
  const std::string since_flag = absl::StrCat("--", prefix, "since");
  const std::string until_flag = absl::StrCat("--", prefix, "until");
  v1::DateRange range;
  PV_ASSIGN(*range.mutable_since(), InApiSpelling(since_flag, since, now));
  PV_ASSIGN(*range.mutable_until(), InApiSpelling(until_flag, until, now));
  if (TimeSpan::Parse("", range.since(), range.until()).ok()) return range;
  return absl::InvalidArgumentError(absl::StrCat(since_flag, " (", range.since(),
                                                 ") must come before ", until_flag, " (",
                                                 range.until(), ")"));
}

absl::StatusOr<TimeSpan> TypedSpan::Span(absl::Time now) const {
  PV_ASSIGN(const v1::DateRange range, Range(now));
  return TimeSpan::Parse("", range.since(), range.until());
}

}  // namespace playvane
