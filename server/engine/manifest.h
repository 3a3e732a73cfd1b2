// The bytes of a ManifestRow: which events of which sessions a checkpoint stored.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/store.h"

namespace playvane {

// A player's entries are next to each other.
struct ManifestEntry {
  Id player = 0;
  Id session = 0;
  uint64_t first_seq = 0;
  uint64_t end_seq = 0;
};

// All entries of one commit belong to one partition.
void AddToManifest(uint32_t game, const ManifestEntry& entry, Commit& commit);
// Empty if there are no entries.
std::string ManifestBytes(const std::vector<ManifestEntry>& entries);
absl::StatusOr<std::vector<ManifestEntry>> ReadManifest(const ManifestRow& row);

}  // namespace playvane
