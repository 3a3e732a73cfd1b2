// A game's real loop, through the SDK: a decision, its scene, and three actions.
#pragma once

#include "absl/status/statusor.h"
#include "tools/speed/bench.h"

namespace playvane::speed {

// The first `players` of the bench's crowd each go round as fast as decisions come, in a new
// session. It counts decisions, and their latency is the game's wait. Fails if one falls back, or
// an event is not stored.
absl::StatusOr<Throughput> PlayLoops(Bench& bench, size_t players, double seconds);

}  // namespace playvane::speed
