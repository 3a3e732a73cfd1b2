#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/try.h"

struct sqlite3;
struct sqlite3_stmt;

namespace playvane {

// Marks a parameter as bytes rather than text.
struct Blob {
  absl::string_view bytes;
};

using SqliteValue = std::variant<std::monostate, int64_t, double, std::string, Blob>;

// Text that lives for the whole program, as a statement's must. For a bounded number of texts.
const char* KeepForGood(std::string sql);

// The statement that met damage, if `error` is SQLite's DataLoss. Otherwise empty.
std::string FailedSql(const absl::Status& error);

// The current row of a query. Reads its columns from left to right.
class SqliteRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Integer();
  // Valid until the next row.
  absl::string_view Bytes();

  template <typename... Fields>
  void Read(Fields&... fields) {
    (ReadOne(fields), ...);
  }

 private:
  template <std::integral T>
  void ReadOne(T& field) {
    field = static_cast<T>(Integer());
  }
  void ReadOne(double& field);
  void ReadOne(std::string& field) { field = std::string(Bytes()); }

  sqlite3_stmt* statement_;
  int column_ = 0;
};

// One connection and its prepared statements, for one thread at a time. Statements are cached by
// the address of their text, so `sql` must be a string that lives for the whole program.
// Statements fail, even midway, once CheckCaller does.
class SqliteConnection {
 public:
  using RowVisitor = absl::FunctionRef<absl::Status(SqliteRow&)>;
  enum class Access { kRead, kWrite };

  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::string& path,
                                                                const std::string& vfs,
                                                                Access access);
  ~SqliteConnection();

  // Runs any number of statements, uncached.
  absl::Status Script(const std::string& sql);

  template <typename... Parameters>
  absl::Status Query(const char* sql, RowVisitor visit, const Parameters&... parameters) {
    PV_ASSIGN(sqlite3_stmt* const statement, Prepare(sql));
    [[maybe_unused]] int index = 0;
    (Bind(statement, ++index, parameters), ...);
    return Step(statement, visit);
  }

  template <typename... Parameters>
  absl::Status Run(const char* sql, const Parameters&... parameters) {
    return Query(
        sql, [](SqliteRow&) { return absl::OkStatus(); }, parameters...);
  }

  absl::Status RunWith(const char* sql, const std::vector<SqliteValue>& parameters);

  // The number of rows that the last statement changed.
  int changes() const;

  // The first column of the last row, or zero.
  template <typename... Parameters>
  absl::StatusOr<int64_t> Scalar(const char* sql, const Parameters&... parameters) {
    int64_t value = 0;
    const auto read = [&](SqliteRow& row) {
      value = row.Integer();
      return absl::OkStatus();
    };
    PV_TRY(Query(sql, read, parameters...));
    return value;
  }

  // Runs `body` in a write transaction, and rolls back if anything fails.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);

  // Folds the write-ahead log into the file and empties it. Aborted if a reader is in the way
  // for more than a moment.
  absl::Status TruncateLog();
  // Makes all that the write-ahead log holds survive a power cut.
  absl::Status SyncLog();
  // The same for the file itself.
  absl::Status SyncFile();
  // Copies into the file as much of the log as readers allow. Returns how many of its pages are
  // there.
  absl::StatusOr<int> FoldLog();
  // From now on, commits leave it to the caller to fold the log, and set `log_pages`.
  void LeaveLogToCaller();
  int log_pages() const { return log_pages_; }

  // Replaces this database with one committed state of `source`, page for page.
  absl::Status CopyFrom(SqliteConnection& source);

  // Bytes of the file itself, whatever the write-ahead log holds. Empty if they cannot be read.
  std::string ReadFile(uint64_t offset, size_t size);

  bool in_transaction() const;
  void set_checkpoint_on_close(bool checkpoint);

  // Statements still running at `deadline` fail with DeadlineExceeded.
  void set_deadline(std::chrono::steady_clock::time_point deadline) { deadline_ = deadline; }

 private:
  explicit SqliteConnection(sqlite3* db) : db_(db) {}

  absl::StatusOr<sqlite3_stmt*> Prepare(const char* sql);
  absl::Status Step(sqlite3_stmt* statement, RowVisitor visit);
  absl::Status Error() const;
  // `which` is the file control that finds the file.
  absl::Status Sync(int which);

  template <std::integral T>
  static void Bind(sqlite3_stmt* statement, int index, T value) {
    BindInteger(statement, index, static_cast<int64_t>(value));
  }
  static void Bind(sqlite3_stmt* /*statement*/, int /*index*/, std::monostate /*null*/) {}
  static void BindInteger(sqlite3_stmt* statement, int index, int64_t value);
  static void Bind(sqlite3_stmt* statement, int index, const std::string& text);
  static void Bind(sqlite3_stmt* statement, int index, double value);
  static void Bind(sqlite3_stmt* statement, int index, Blob blob);

  sqlite3* db_;
  int log_pages_ = 0;
  absl::flat_hash_map<const void*, sqlite3_stmt*> statements_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
};

}  // namespace playvane
