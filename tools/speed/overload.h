// `playvane lab overload`: the real server under twice the load that it can sustain.
#pragma once

#include "tools/speed/speed.h"

namespace playvane::speed {

struct OverloadOptions {
  double seconds = 600;
  // The server's limit on private memory, as RLIMIT_DATA counts it.
  size_t memory_mb = 1'536;
  size_t sessions = 131'072;
};

// Measures the sustainable rate, offers twice that, kills the server, and checks what it kept.
// Fails if the server dies, or an acknowledged event is missing.
absl::StatusOr<lab::Report> RunOverload(const SpeedOptions& options,
                                        const OverloadOptions& overload);

}  // namespace playvane::speed
