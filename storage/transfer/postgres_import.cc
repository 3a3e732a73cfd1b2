#include "storage/transfer/postgres_import.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/try.h"
#include "storage/postgres/connection.h"
#include "storage/postgres/schema.h"
#include "storage/transfer/table_transfer.h"

namespace playvane {
namespace {

// Building one index, or sorting one table in SQLite, takes longer the larger the database is. An
// import that freezes holds up every server's start, so its wait is the shorter.
constexpr absl::Duration kImportStallLimit = absl::Minutes(30);
constexpr absl::Duration kImportStatementLimit = absl::Hours(24);

// The first column of each row, which is text.
absl::StatusOr<std::vector<std::string>> Texts(PostgresConnection& db, const std::string& sql) {
  std::vector<std::string> texts;
  db.Queue(sql);
  PV_TRY(db.Finish([&](PostgresRow& row) { row.Read(texts.emplace_back()); }));
  return texts;
}

// A server keeps the layout that it started with, and would hash ids with the wrong secret.
absl::Status RefuseServers(PostgresConnection& db, const char* servers) {
  PV_ASSIGN(const std::vector<std::string> found, Texts(db, servers));
  if (found.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a server is using the PostgreSQL database. Stop every one, and let the lease of any that "
      "was killed run out");
}

absl::Status RefuseData(PostgresConnection& db) {
  PV_ASSIGN(const std::vector<std::string> tables,
            Texts(db,
                  "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'playvane' AND "
                  "tablename NOT IN ('layout', 'leases', 'servers', 'journal', 'journal_runs', "
                  "'journal_marks', 'progress', 'eras') "
                  "ORDER BY 1"));
  std::vector<std::string> filled;
  for (const std::string& table : tables) {
    PV_ASSIGN(const auto rows, Texts(db, absl::StrCat("SELECT '' FROM ", table, " LIMIT 1")));
    if (!rows.empty()) filled.push_back(table);
  }
  if (filled.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the PostgreSQL database already holds data, in ", absl::StrJoin(filled, ", "),
                   ". Use another, or discard that data with DROP SCHEMA playvane CASCADE"));
}

// A connection in a transaction in which the schema exists and holds no data. Closing the
// connection undoes everything.
absl::StatusOr<std::unique_ptr<PostgresConnection>> BeginImport(const std::string& url) {
  PV_ASSIGN(auto db, PostgresConnection::Open(
                         {url, "playvane migrate", kImportStallLimit, kImportStatementLimit}));
  // The source's layout replaces this one.
  PV_ASSIGN(const PostgresSchema schema, BeginPostgresSchema(*db, /*partitions=*/1));
  if (schema.created) return db;
  // A frozen server has lost its lease, but not its connections. One that waits for this
  // transaction's lock has not read the layout yet.
  PV_TRY(RefuseServers(
      *db,
      "SELECT '' FROM servers WHERE expires >= clock_timestamp() UNION ALL "
      "SELECT '' FROM pg_stat_activity WHERE datname = current_database() AND application_name IN "
      "('playvane', 'playvane writer', 'playvane leases') AND wait_event IS DISTINCT FROM "
      "'advisory'"));
  PV_TRY(RefuseData(*db));
  return db;
}

// Returns the statements that make them again, which is quicker than keeping them up row by row.
absl::StatusOr<std::vector<std::string>> DropIndexes(PostgresConnection& db) {
  std::vector<std::string> names;
  std::vector<std::string> definitions;
  db.Queue(
      "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index "
      "JOIN pg_class c ON c.oid = indexrelid WHERE relnamespace = 'playvane'::regnamespace "
      "AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)");
  PV_TRY(db.Finish(
      [&](PostgresRow& row) { row.Read(names.emplace_back(), definitions.emplace_back()); }));
  for (const std::string& name : names) db.Queue("DROP INDEX " + name);
  PV_TRY(db.Finish());
  return definitions;
}

absl::Status StartCursorsAbove(int64_t last, PostgresConnection& db) {
  // Only after a restart is setval undone with the transaction.
  db.Queue("ALTER SEQUENCE cursors RESTART");
  db.Queue("SELECT setval('cursors', $1)", std::max<int64_t>(last, 1));
  return db.Finish();
}

absl::Status CommitImport(PostgresConnection& db) {
  // One may have read the old layout just before the import began.
  PV_TRY(RefuseServers(db, "SELECT '' FROM servers"));
  db.Queue("COMMIT");
  absl::Status status = db.Finish();
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("the commit was not confirmed, so PostgreSQL holds either "
                                      "everything or nothing. Run this again to see which. ",
                                      status.message())};
}

}  // namespace

absl::Status CheckImportTarget(const std::string& url) { return BeginImport(url).status(); }

absl::StatusOr<std::map<std::string, uint64_t>> ImportSqlite(const std::string& path,
                                                             const std::string& url,
                                                             ManifestPartition partition_of,
                                                             StageListener begin_stage) {
  begin_stage("Copying the rows");
  PV_ASSIGN(const auto from, SqliteConnection::Open(path, "", SqliteConnection::Access::kWrite));
  PV_ASSIGN(const auto to, BeginImport(url));
  int64_t format = 0;
  to->Queue("DELETE FROM servers WHERE expires < clock_timestamp()");
  for (const char* table :
       {"leases", "journal", "journal_runs", "journal_marks", "progress", "eras"}) {
    to->Queue(absl::StrCat("DELETE FROM ", table));
  }
  to->Queue("DELETE FROM layout RETURNING format");
  PV_TRY(to->Finish([&](PostgresRow& row) { row.Read(format); }));

  PV_ASSIGN(const std::vector<TableSource> sources,
            PrepareTableSources(*from, format, partition_of));
  std::vector<TableTransfer> transfers;
  for (const TableSource& source : sources) {
    PV_ASSIGN(TableTransfer transfer, TableTransfer::Plan(source, *to));
    transfers.push_back(std::move(transfer));
  }
  PV_ASSIGN(const std::vector<std::string> indexes, DropIndexes(*to));
  for (const TableTransfer& transfer : transfers) PV_TRY(transfer.Copy(*from, *to));
  PV_ASSIGN(const int64_t last_cursor, LastCursorDrawn(*from));
  PV_TRY(StartCursorsAbove(last_cursor, *to));

  begin_stage("Building indexes and statistics");
  // A deferred trigger would otherwise run after the verification.
  to->Queue("SET CONSTRAINTS ALL IMMEDIATE");
  for (const std::string& index : indexes) to->Queue(index);
  for (const TableSource& source : sources) to->Queue(absl::StrCat("ANALYZE ", source.table));
  PV_TRY(to->Finish());

  begin_stage("Verifying every row");
  std::map<std::string, uint64_t> counts;
  for (size_t i = 0; i < sources.size(); ++i) {
    PV_ASSIGN(counts[sources[i].table], transfers[i].Verify(*from, *to));
  }
  PV_TRY(CommitImport(*to));
  return counts;
}

}  // namespace playvane
