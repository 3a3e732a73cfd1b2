// What an engine has done since it started, for metrics.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace playvane {

// These restart from zero when memory is rebuilt after a failed commit.
struct GameStats {
  std::string id;
  uint32_t profile_version = 0;
  uint64_t events = 0;  // Accepted.
  uint64_t duplicates = 0;
  uint64_t rejected = 0;  // Events and whole entries.
  uint64_t alarms = 0;
  uint64_t confirmed = 0;
  uint64_t dismissed = 0;
  uint64_t unresolved = 0;
  uint64_t unmet = 0;
  uint64_t playing = 0;  // These three count players now, as ProbeGate does.
  uint64_t probed = 0;
  uint64_t waiting = 0;
  uint64_t decisions = 0;
  uint64_t distractions = 0;  // In decisions' `place`.
};

struct EngineStats {
  bool writable = false;
  uint64_t commits = 0;
  uint64_t failed_commits = 0;
  absl::Duration commit_time;  // In all.
  uint64_t journal_bytes = 0;
  uint64_t queued_bytes = 0;
  absl::Duration checkpoint_lag;
  uint64_t players_in_memory = 0;
  uint64_t live_sessions = 0;
  std::vector<GameStats> games;
};

}  // namespace playvane
