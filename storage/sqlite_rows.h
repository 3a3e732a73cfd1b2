// The parts of queries that are SQLite's own.
#pragma once

#include <vector>

#include "storage/sql_rows.h"
#include "storage/sqlite_connection.h"

namespace playvane {

#define NOT_A_TEST(player) player " NOT IN (SELECT test_player FROM test_players)"
#define LISTED_SHIFTS                                         \
  "p.text, n.text, " SHIFT_COLUMNS                            \
  " FROM shift_rows "                                         \
  "CROSS JOIN names p ON p.serial = player & 0xffffffffffff " \
  "CROSS JOIN names n ON n.serial = session & 0xffffffffffff "
// With one writer, positions are in the order of commit, and serve as cursors.
#define MANIFEST_SELECT "SELECT " MANIFEST_COLUMNS ", position, 0 FROM manifests "

// Adds a query's rows to `rows`.
template <typename Row, typename... Parameters>
absl::Status Collect(SqliteConnection& db, std::vector<Row>& rows, const char* sql,
                     const Parameters&... parameters) {
  const auto add = [&](SqliteRow& in) {
    ReadRow(in, rows.emplace_back());
    return absl::OkStatus();
  };
  return db.Query(sql, add, parameters...);
}

}  // namespace playvane
