#include "storage/sqlite/connection.h"

#include <sqlite3.h>

#include <cerrno>
#include <set>
#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "base/caller.h"
#include "base/mutex.h"

namespace playvane {
namespace {

constexpr int kBusyMs = 5000;
// Commits wait while the log is truncated.
constexpr int kTruncateBusyMs = 50;
constexpr absl::string_view kFailedSqlPayload = "sql";

}  // namespace

const char* KeepForGood(std::string sql) {
  static Mutex mutex;
  static auto* const texts = new std::set<std::string>();
  const MutexLock lock(mutex);
  return texts->insert(std::move(sql)).first->c_str();
}

std::string FailedSql(const absl::Status& error) {
  return std::string(error.GetPayload(kFailedSqlPayload).value_or(absl::Cord()));
}

int64_t SqliteRow::Integer() { return sqlite3_column_int64(statement_, column_++); }

void SqliteRow::ReadOne(double& field) { field = sqlite3_column_double(statement_, column_++); }

absl::string_view SqliteRow::Bytes() {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column_));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column_++))};
}

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::string& path,
                                                                         const std::string& vfs,
                                                                         Access access) {
  // A read-only connection never checkpoints the write-ahead log, not even on closing. log_folder.h
  // says why that matters.
  const int flags = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  sqlite3* db = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &db, flags | SQLITE_OPEN_NOMUTEX,
                                   vfs.empty() ? nullptr : vfs.c_str());
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection(db));
  if (code != SQLITE_OK) return connection->Error();
  sqlite3_busy_timeout(db, kBusyMs);
  sqlite3_progress_handler(
      db, 10'000,
      [](void* self) -> int {
        return std::chrono::steady_clock::now() > static_cast<SqliteConnection*>(self)->deadline_ ||
               !CheckCaller().ok();
      },
      connection.get());
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(db_);
}

absl::Status SqliteConnection::Script(const std::string& sql) {
  return sqlite3_exec(db_, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK ? absl::OkStatus()
                                                                                : Error();
}

bool SqliteConnection::in_transaction() const { return sqlite3_get_autocommit(db_) == 0; }

void SqliteConnection::set_checkpoint_on_close(bool checkpoint) {
  sqlite3_db_config(db_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, checkpoint ? 0 : 1, nullptr);
}

int SqliteConnection::changes() const { return sqlite3_changes(db_); }

absl::Status SqliteConnection::RunWith(const char* sql,
                                       const std::vector<SqliteValue>& parameters) {
  PV_ASSIGN(sqlite3_stmt* const statement, Prepare(sql));
  int index = 0;
  for (const SqliteValue& parameter : parameters) {
    std::visit([&](const auto& value) { Bind(statement, ++index, value); }, parameter);
  }
  return Step(statement, [](SqliteRow&) { return absl::OkStatus(); });
}

std::string SqliteConnection::ReadFile(uint64_t offset, size_t size) {
  // Through SQLite's descriptor, since closing another would drop this process's locks.
  sqlite3_file* file = nullptr;
  sqlite3_file_control(db_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::string bytes(size, '\0');
  const int code = file->pMethods->xRead(file, bytes.data(), static_cast<int>(size),
                                         static_cast<sqlite3_int64>(offset));
  return code == SQLITE_OK ? bytes : "";
}

absl::Status SqliteConnection::Transact(absl::FunctionRef<absl::Status()> body) {
  PV_TRY(Run("BEGIN IMMEDIATE"));
  absl::Status status = body();
  if (status.ok()) status = Run("COMMIT");
  // Some errors roll the transaction back by themselves.
  if (!status.ok() && in_transaction()) Run("ROLLBACK").IgnoreError();
  return status;
}

absl::Status SqliteConnection::TruncateLog() {
  sqlite3_busy_timeout(db_, kTruncateBusyMs);
  const int code =
      sqlite3_wal_checkpoint_v2(db_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  absl::Status status = code == SQLITE_OK ? absl::OkStatus() : Error();
  if (code == SQLITE_BUSY) status = absl::AbortedError("a reader holds the write-ahead log");
  sqlite3_busy_timeout(db_, kBusyMs);
  // SQLite does not sync the truncation, so a power cut could bring the log back.
  return status.ok() ? SyncLog() : status;
}

absl::StatusOr<int> SqliteConnection::FoldLog() {
  int folded = 0;
  if (sqlite3_wal_checkpoint_v2(db_, nullptr, SQLITE_CHECKPOINT_PASSIVE, nullptr, &folded) !=
      SQLITE_OK)
    return Error();
  return folded;
}

void SqliteConnection::LeaveLogToCaller() {
  sqlite3_wal_hook(
      db_,
      [](void* self, sqlite3* /*db*/, const char* /*name*/, int pages) {
        static_cast<SqliteConnection*>(self)->log_pages_ = pages;
        return SQLITE_OK;
      },
      this);
}

absl::Status SqliteConnection::SyncLog() { return Sync(SQLITE_FCNTL_JOURNAL_POINTER); }

absl::Status SqliteConnection::SyncFile() { return Sync(SQLITE_FCNTL_FILE_POINTER); }

absl::Status SqliteConnection::Sync(int which) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(db_, "main", which, static_cast<void*>(&file));
  if (file == nullptr || file->pMethods == nullptr) return absl::OkStatus();
  const int code = file->pMethods->xSync(file, SQLITE_SYNC_FULL);
  if (code == SQLITE_OK) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("SQLite: ", sqlite3_errstr(code)));
}

absl::Status SqliteConnection::CopyFrom(SqliteConnection& source) {
  sqlite3_backup* backup = sqlite3_backup_init(db_, "main", source.db_, "main");
  if (backup == nullptr) return Error();
  // In one step, because a write between two steps starts the copy again.
  const int stepped = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) return Error();
  if (stepped == SQLITE_DONE) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("SQLite: ", sqlite3_errstr(stepped)));
}

absl::StatusOr<sqlite3_stmt*> SqliteConnection::Prepare(const char* sql) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr && sqlite3_prepare_v3(db_, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                 &statement, nullptr) != SQLITE_OK) {
    return Error();
  }
  return statement;
}

absl::Status SqliteConnection::Step(sqlite3_stmt* statement, RowVisitor visit) {
  // The progress handler is never reached by a short statement.
  absl::Status status = CheckCaller();
  while (status.ok()) {
    const int code = sqlite3_step(statement);
    if (code == SQLITE_DONE) break;
    SqliteRow row(statement);
    status = code == SQLITE_ROW ? visit(row) : Error();
    if (code == SQLITE_CORRUPT) {
      status.SetPayload(kFailedSqlPayload, absl::Cord(sqlite3_sql(statement)));
    }
  }
  sqlite3_reset(statement);
  // The parameters point into the caller's memory.
  sqlite3_clear_bindings(statement);
  return status;
}

absl::Status SqliteConnection::Error() const {
  const std::string message = absl::StrCat("SQLite: ", sqlite3_errmsg(db_));
  switch (sqlite3_errcode(db_)) {
    case SQLITE_FULL:
      return absl::ResourceExhaustedError(message);
    case SQLITE_IOERR:
      // SQLite reports no room for the log's index as an I/O error.
      if (sqlite3_system_errno(db_) == ENOSPC) return absl::ErrnoToStatus(ENOSPC, message);
      return absl::UnavailableError(message);
    case SQLITE_INTERRUPT:
      PV_TRY(CheckCaller());
      return absl::DeadlineExceededError("the database read passed its time limit");
    case SQLITE_CORRUPT:
      return absl::DataLossError(message);
    case SQLITE_NOTADB:
      return absl::FailedPreconditionError(message);
    default:
      return absl::UnavailableError(message);
  }
}

void SqliteConnection::BindInteger(sqlite3_stmt* statement, int index, int64_t value) {
  sqlite3_bind_int64(statement, index, value);
}

void SqliteConnection::Bind(sqlite3_stmt* statement, int index, const std::string& text) {
  sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
}

void SqliteConnection::Bind(sqlite3_stmt* statement, int index, double value) {
  sqlite3_bind_double(statement, index, value);
}

void SqliteConnection::Bind(sqlite3_stmt* statement, int index, Blob blob) {
  // A null pointer would bind NULL.
  sqlite3_bind_blob64(statement, index, blob.bytes.empty() ? "" : blob.bytes.data(),
                      blob.bytes.size(), SQLITE_STATIC);
}

}  // namespace playvane
