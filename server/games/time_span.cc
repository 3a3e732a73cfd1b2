#include "server/games/time_span.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/try.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

// A date stands for the time that is `into_day` after its start.
absl::StatusOr<int64_t> ParseRangeEnd(const std::string& field, const std::string& text,
                                      absl::Duration into_day, int64_t if_open) {
  if (text.empty()) return if_open;
  absl::Time time;
  if (absl::ParseTime("%E4Y-%m-%d", text, &time, nullptr)) {
    return absl::ToUnixMillis(time + into_day);
  }
  if (absl::ParseTime("%E4Y-%m-%d%ET%H:%M:%E*S%Ez", text, &time, nullptr)) {
    return absl::ToUnixMillis(time);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(field, " is \"", absl::CEscape(text.substr(0, limits::kNameBytes)),
                   "\", and must be a date such as 2026-05-31 or a time such as "
                   "2026-05-31T18:00:00Z"));
}

}  // namespace

absl::StatusOr<TimeSpan> TimeSpan::Parse(const std::string& field, const std::string& since,
                                         const std::string& until) {
  const std::string prefix = field.empty() ? "" : field + ".";
  TimeSpan span;
  PV_ASSIGN(span.since_ms,
            ParseRangeEnd(prefix + "since", since, absl::ZeroDuration(), kOpenStartMs));
  PV_ASSIGN(span.until_ms, ParseRangeEnd(prefix + "until", until, absl::Hours(24), kOpenEndMs));
  if (span.since_ms < span.until_ms) return span;
  return absl::InvalidArgumentError(absl::StrCat(
      field.empty() ? "the span from since to until" : field, " must end after it starts"));
}

}  // namespace playvane
