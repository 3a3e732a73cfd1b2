#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "absl/status/statusor.h"

namespace playvane {

// A stretch of time, in milliseconds since 1970.
struct TimeSpan {
  static constexpr int64_t kOpenStartMs = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kOpenEndMs = std::numeric_limits<int64_t>::max();

  // Each end is a date, a time, or empty to leave it open. A date in `until` includes that day.
  // InvalidArgument if one is unreadable, or the span holds no time. `field` is the message that
  // has the two, or empty for a request.
  static absl::StatusOr<TimeSpan> Parse(const std::string& field, const std::string& since,
                                        const std::string& until);

  bool operator==(const TimeSpan&) const = default;
  bool Overlaps(const TimeSpan& other) const {
    return since_ms < other.until_ms && other.since_ms < until_ms;
  }

  int64_t since_ms = kOpenStartMs;
  int64_t until_ms = kOpenEndMs;  // The first that is outside it.
};

}  // namespace playvane
