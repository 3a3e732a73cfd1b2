#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/backup/check.h"

namespace playvane {

// Writes one committed state of `database`, which a server may be using, to the new file `out`, in
// the database's own format and with a checksum. `out` appears checked and synced, or not at all.
absl::StatusOr<Inventory> BackUp(const std::string& database, const std::string& out);

}  // namespace playvane
