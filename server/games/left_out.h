#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "playvane/v1/game.pb.h"
#include "server/games/time_span.h"

namespace playvane {

// The times whose events a fit leaves out, in milliseconds since 1970.
class LeftOut {
 public:
  // InvalidArgument, naming the range and the cause, if one is unreadable or holds no time.
  static absl::StatusOr<LeftOut> Of(const v1::ProfileSettings& settings);

  bool empty() const { return spans_.empty(); }
  // Whether all the time from one to the other is left out.
  bool Covers(int64_t first_ms, int64_t last_ms) const;
  // The time that is not left out, newest first.
  std::vector<TimeSpan> Kept() const;

 private:
  std::vector<TimeSpan> spans_;  // Oldest first. No two touch.
};

}  // namespace playvane
