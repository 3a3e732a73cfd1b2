#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace playvane {

class WorkingCopy;

// What a sound file holds. Players, sessions and events are counted up to its last checkpoint.
struct Inventory {
  int64_t format = 0;
  bool checksum = false;
  uint64_t games = 0;
  uint64_t players = 0;
  uint64_t sessions = 0;
  uint64_t events = 0;
  uint64_t journal_bytes = 0;
};

// Reads all of a backup or database, in use or not, and changes nothing. DataLoss lists what is
// wrong. Needs room for a copy in TMPDIR.
absl::StatusOr<Inventory> CheckFile(const std::string& path);

// The same for a copy, which it brings up to the current format.
absl::StatusOr<Inventory> CheckCopy(const WorkingCopy& copy);

}  // namespace playvane
