#include "storage/transfer/import_source.h"

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "storage/sqlite/rows.h"

namespace playvane {
namespace {

// SQLite keeps only a name's serial, and its partition is known from the rows that use it. Those of
// deleted names are lost, so every partition gets the last serial, with no text if it is not its
// own. No earlier one is then used again anywhere.
constexpr const char* kImportTables = R"sql(
CREATE TEMP TABLE every_partition AS
WITH RECURSIVE counted (partition) AS (
  SELECT 0 UNION ALL SELECT partition + 1 FROM counted, layout WHERE partition + 1 < partitions)
SELECT partition FROM counted;

CREATE TEMP TABLE whole_ids (id INTEGER PRIMARY KEY, used INTEGER NOT NULL);
INSERT OR IGNORE INTO whole_ids SELECT id, 1 FROM (
  SELECT id FROM player_rows UNION ALL SELECT id FROM session_rows UNION ALL
  SELECT player FROM shift_rows UNION ALL SELECT session FROM shift_rows UNION ALL
  SELECT player FROM story_rows) ORDER BY id;
INSERT OR IGNORE INTO whole_ids SELECT partition)sql" PARTITION_ID R"sql( | last, 0
FROM every_partition, (SELECT max(serial) AS last FROM names) WHERE last IS NOT NULL;

CREATE TEMP TABLE manifest_partitions (
  game INTEGER, cursor INTEGER, partition INTEGER, PRIMARY KEY (game, cursor)) WITHOUT ROWID;
)sql";

TableSource AsItIs(const char* table, const char* order) {
  return {table, absl::StrCat("SELECT * FROM ", table), order};
}

// For a table whose `order` begins with an id.
TableSource WithPartition(const char* table, const char* id, const char* order) {
  return {table, absl::StrCat("SELECT *, ", id, ID_PARTITION " AS partition FROM ", table), order,
          /*by_partition=*/true};
}

}  // namespace

absl::StatusOr<std::vector<TableSource>> PrepareTableSources(SqliteConnection& db, int64_t format,
                                                             ManifestPartition partition_of) {
  PV_TRY(db.Transact([&] {
    PV_TRY(db.Script(kImportTables));
    return db.Query(MANIFEST_SELECT "ORDER BY game, cursor", [&](SqliteRow& in) {
      ManifestRow row;
      ReadRow(in, row);
      PV_ASSIGN(const uint32_t partition, partition_of(row));
      return db.Run("INSERT INTO manifest_partitions VALUES (?, ?, ?)", row.game, row.cursor,
                    partition);
    });
  }));
  return std::vector<TableSource>{
      {"layout", absl::StrCat("SELECT *, ", format, " AS format FROM layout"), "format"},
      {"leases", "SELECT *, 0 AS owner, 0 AS epoch FROM every_partition", "partition"},
      // The tables hold all that the journal does. This row says where positions have got to.
      {"journal_marks",
       "SELECT 0 AS partition, position FROM journal "
       "WHERE position = (SELECT max(position) FROM journal)",
       "position"},
      AsItIs("games", "game"),
      AsItIs("editions", "game, number"),
      AsItIs("profiles", "game, profile_version"),
      AsItIs("symbols", "game, number"),
      {"api_keys", "SELECT *, rowid AS serial FROM api_keys", "serial"},
      {"names",
       "SELECT id" ID_PARTITION " AS partition, id, coalesce((SELECT text FROM names "
       "WHERE used AND serial = id" ID_SERIAL "), '') AS text FROM whole_ids",
       "id", /*by_partition=*/true},
      WithPartition("player_rows", "id", "id"),
      {"session_rows", "SELECT *, id" ID_PARTITION " AS partition FROM session_rows", "id"},
      WithPartition("chunks", "session", "session, first_seq, first_order"),
      WithPartition("shift_rows", "player", "player, number"),
      WithPartition("story_rows", "player", "player, number"),
      {"session_labels", "SELECT *, session" ID_PARTITION " AS partition FROM session_labels",
       "session, label"},
      {"shift_labels", "SELECT *, player" ID_PARTITION " AS partition FROM shift_labels",
       "player, number, label"},
      {"progress", "SELECT *, 0 AS partition FROM progress", "partition"},
      {"eras", "SELECT *, '' AS origin FROM eras", "id"},
      {"drop_marks", "SELECT *, 0 AS partition FROM drop_marks", "game, feed"},
      AsItIs("open_manifests", "partition, game"),
      // As in PlayerKey::Partition. SQLite's shift keeps the sign, which the mask drops.
      {"tombstones",
       "SELECT *, ((key_high >> 32) & 0xffffffff) * (SELECT partitions FROM layout) >> 32 "
       "AS partition FROM tombstones",
       "key_high, key_low"},
      // Only their sum over partitions is ever read.
      {"tallies", "SELECT *, 0 AS partition FROM tallies", "game, kind, period, a, b"},
      {"manifests",
       "SELECT game, cursor, coalesce(position, cursor) AS position, time_ms, swept, data, "
       "partition FROM manifests JOIN manifest_partitions USING (game, cursor)",
       "game, cursor"}};
}

absl::StatusOr<int64_t> LastCursorDrawn(SqliteConnection& db) {
  return db.Scalar(R"sql(
SELECT max(number) FROM (
  SELECT last_cursor AS number FROM progress UNION ALL SELECT seq FROM sqlite_sequence))sql");
}

}  // namespace playvane
