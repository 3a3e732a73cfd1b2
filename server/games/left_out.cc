#include "server/games/left_out.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/definition.h"

namespace playvane {
namespace {

// Each costs a fit one more query.
constexpr int kLeftOutRanges = 100;

}  // namespace

absl::StatusOr<LeftOut> LeftOut::Of(const v1::ProfileSettings& settings) {
  PV_TRY(
      CheckRange("the number of profile.leaveOut", settings.leave_out_size(), 0, kLeftOutRanges));
  std::vector<TimeSpan> spans;
  for (const v1::DateRange& range : settings.leave_out()) {
    const std::string field = absl::StrCat("profile.leaveOut[", spans.size(), "]");
    PV_ASSIGN(spans.emplace_back(), TimeSpan::Parse(field, range.since(), range.until()));
  }
  std::ranges::sort(spans, {}, &TimeSpan::since_ms);
  LeftOut merged;
  for (const TimeSpan& span : spans) {
    if (merged.empty() || merged.spans_.back().until_ms < span.since_ms) {
      merged.spans_.push_back(span);
    }
    merged.spans_.back().until_ms = std::max(merged.spans_.back().until_ms, span.until_ms);
  }
  return merged;
}

bool LeftOut::Covers(int64_t first_ms, int64_t last_ms) const {
  const auto span = std::ranges::upper_bound(spans_, last_ms, {}, &TimeSpan::until_ms);
  return span != spans_.end() && span->since_ms <= first_ms;
}

std::vector<TimeSpan> LeftOut::Kept() const {
  std::vector<TimeSpan> kept = {TimeSpan()};
  for (const TimeSpan& span : spans_) {
    kept.back().until_ms = span.since_ms;
    kept.push_back({.since_ms = span.until_ms});
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace playvane
