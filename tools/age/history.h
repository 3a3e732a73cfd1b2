// Plays a game's past into a server, and measures the space that it takes.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "tools/age/script.h"
#include "tools/speed/measured_server.h"

namespace playvane::age {

// Rows that fill two default pages, and a little more.
inline constexpr uint64_t kTwoPages = 240;

// The defaults are the young game's.
struct Sizes {
  // The young game and the aged one have the same of these.
  uint64_t distractions = 2'000;
  // As many as a fit reads.
  uint64_t recent_sessions = 20'000;

  uint64_t fits = kTwoPages;
  uint64_t crowd_sessions = 10'000;
  // Among the crowd's.
  uint64_t junk_sessions = kTwoPages;
  uint64_t shifters = kTwoPages;
  // As many stories as an estimate of one player reads. At any scale this and the next are more
  // than a timeline's lead-in takes, which is 100 sessions or 4,000 events.
  uint64_t regular_sessions = 5'000;
  uint64_t veteran_events = 50'000;
  uint64_t tester_sessions = kTwoPages;
};

// Fails unless every event was stored.
absl::Status IngestAll(speed::MeasuredServer& server, const v1::IngestRequest& request);
// Checkpoints everything, and leaves nothing in memory. PostgreSQL's tables are vacuumed and
// analysed, as those of a long-running database would be.
absl::Status RestartAfresh(speed::MeasuredServer& server);

// `scale` is as in AgeOptions. The aged game is never the smaller in any way.
Sizes YoungSizes(double scale);
Sizes AgedSizes(double scale);

// What has been played.
struct History {
  Sizes sizes;
  Script script;
  // Only the founders and the abandoner played before this.
  absl::Time launch_end;
  // Only kRecent and kTester played after this.
  absl::Time recent_start;
  uint64_t sessions = 0;
  uint64_t events = 0;
  double bytes_per_fit = 0;
};

// Leaves the server newly started. The game is then at revision 2.
absl::StatusOr<History> PlayHistory(speed::MeasuredServer& server, const Sizes& sizes,
                                    uint64_t seed);

struct StorageCost {
  double actions = 0;
  // What they added to the database, with their scenes.
  double bytes = 0;
};

// Has 200 players play so slowly on a new server that each checkpoint holds one event of each. At
// full scale it takes a minute.
absl::StatusOr<StorageCost> PlaySlowly(speed::MeasuredServer& server, double scale, uint64_t seed);

}  // namespace playvane::age
