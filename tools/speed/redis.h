#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/speed/drive.h"

namespace playvane::speed {

// For each of the two commands.
inline constexpr size_t kRedisClients = 50;

// Starts redis-server on loopback with `appendfsync always`, its files under `directory` (as for
// TempDir), and has redis-benchmark send at least `events` events of `sessions` sessions. Each is
// a plain pipelined XADD and HINCRBY. FailedPrecondition if Redis is not installed.
absl::StatusOr<Throughput> MeasureRedis(const std::string& directory, size_t sessions,
                                        size_t events);

}  // namespace playvane::speed
