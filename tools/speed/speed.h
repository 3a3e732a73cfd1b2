// `playvane lab speed`: the real server and its references, measured in one run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/lab/report.h"

namespace playvane::speed {

// The defaults are the sizes that the targets are set for.
struct Sizes {
  bool operator==(const Sizes&) const = default;

  // Live at once.
  size_t sessions = 10'000;
  // Of each session, in the workloads that play sessions out. It includes the warm-up.
  uint32_t session_actions = 2'000;
  // Of each session, before the profile is fitted and the clock starts.
  uint32_t warm_up_actions = 100;
  // The length of the other workloads.
  double seconds = 4;
  size_t redis_events = 1'000'000;
  size_t stored_players = 1'000'000;
  size_t cold_players = 100'000;
  size_t connections = 300;
  // The server's default.
  double lease_seconds = 5;
};

inline constexpr Sizes kQuickSizes = {.session_actions = 300,
                                      .warm_up_actions = 50,
                                      .seconds = 1.5,
                                      .redis_events = 250'000,
                                      .stored_players = 200'000,
                                      .cold_players = 30'000};

struct SpeedOptions {
  // The `playvane` whose server is measured.
  std::string program;
  // Where databases are made and removed. Empty means TMPDIR.
  std::string directory;
  // Of WorkloadNames(). Empty means all.
  std::vector<std::string> only;
  Sizes sizes;
  uint64_t seed = 1;
};

std::vector<std::string> WorkloadNames();

// Runs each workload, and each reference that they need, once. Fails, naming the workload, if a
// call fails or a reply is wrong. A missed target is no failure.
absl::StatusOr<lab::Report> RunSpeed(const SpeedOptions& options);

}  // namespace playvane::speed
