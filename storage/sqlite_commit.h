#pragma once

#include "absl/status/status.h"
#include "storage/sqlite_connection.h"
#include "storage/store.h"

namespace playvane {

// Writes all of `commit` in one transaction.
absl::Status WriteCommit(SqliteConnection& db, const Commit& commit);

}  // namespace playvane
