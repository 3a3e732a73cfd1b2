#pragma once

#include <cstddef>
#include <functional>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace playvane {

class Peers;

struct EngineOptions {
  // A session with no events for this long expires and leaves memory. It resumes if more arrive.
  absl::Duration idle_timeout = absl::Minutes(30);
  // The same, once its player has acted in another session: a replayed log or a game that crashed
  // ends none. With less, the sessions of an id that many people share would not be seen together.
  absl::Duration left_timeout = absl::Minutes(1);
  // Checkpoints keep the journal near half this size, and Ingest slows down past it. More means
  // fewer checkpoints, and a longer start after a crash.
  size_t journal_bytes = size_t{48} << 20;
  // How far the checkpointed tables may fall behind the journal on a busy server.
  absl::Duration checkpoint_lag = absl::Seconds(30);
  // Past this many live sessions, the idlest of the game that has most expire early. Each takes
  // about 5 KB.
  size_t live_sessions = 1'000'000;
  // If false, only the journal's size, a request, fitting or a clean stop causes a checkpoint.
  bool timed_checkpoints = true;
  // If false, only FitProfile and PutGame change a profile. The moment of a background fit depends
  // on timing, so two runs on the same events can differ.
  bool background_fits = true;
  // The time between attempts to commit while the store refuses.
  absl::Duration retry_pause = absl::Milliseconds(500);
  // The other servers, if the store is shared. It must outlive the engine.
  Peers* peers = nullptr;
  // The server's clock.
  std::function<absl::Time()> clock = absl::Now;
  // How many times faster than real time retention may follow that clock. At 25, a clock that is
  // years ahead for a minute drops data 25 minutes early, and a day's downtime is made up in an
  // hour.
  double clock_speed = 25;
};

}  // namespace playvane
