// A backup's checksum follows its last page, where SQLite does not look.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace playvane {

// Appends a checksum of every byte of the database at `path`, which must have no write-ahead log.
absl::Status Seal(const std::string& path);

// FailedPrecondition if the file ends in a checksum. Writing to it would spoil the backup, and
// serving it would skip what a restore reapplies.
absl::Status CheckNotABackup(const std::string& path);

// Verifies the checksum and cuts it off. Returns whether there was one. DataLoss if it is wrong.
absl::StatusOr<bool> Unseal(const std::string& path);

}  // namespace playvane
