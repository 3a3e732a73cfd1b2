#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/speed/crowd.h"
#include "tools/speed/drive.h"

namespace playvane::speed {

// Of each kind of call.
inline constexpr double kProbesPerSecond = 1'000;

// Latencies count from the time when each call was due.
struct Probed {
  Latency decide;
  Latency empty;
  // Decisions whose player was in recovery.
  size_t recovering = 0;
};

// While `work` runs on this thread, calls Decide and the empty RPC in turn, at a fixed rate, on a
// connection of their own. Half of the decisions are for players in recovery, if `crowd` has any.
// Its sessions must never end.
absl::StatusOr<Probed> ProbeDuring(const std::string& address, const Crowd& crowd,
                                   const std::function<absl::Status()>& work);

}  // namespace playvane::speed
