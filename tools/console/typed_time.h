// Times as operators type them.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "playvane/v1/game.pb.h"
#include "server/games/time_span.h"

namespace playvane {

// Such as "90s", "1h30m", "7d" or "2w". Never negative.
std::optional<absl::Duration> ParseTypedDuration(const std::string& text);

// The flags --PREFIXsince and --PREFIXuntil. Each is empty, a date or a time as in a log, "today",
// "yesterday", or a time ago. This only respells them, and TimeSpan says what they mean.
struct TypedSpan {
  bool empty() const { return since.empty() && until.empty(); }
  // Both are InvalidArgument, naming the flag, if an end is unreadable or the span holds no time.
  absl::StatusOr<v1::DateRange> Range(absl::Time now) const;
  absl::StatusOr<TimeSpan> Span(absl::Time now) const;

  std::string prefix;
  std::string since;
  std::string until;
};

}  // namespace playvane
