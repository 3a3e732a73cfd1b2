#include "storage/sqlite/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/mutex.h"
#include "base/try.h"
#include "storage/sqlite/backup.h"
#include "storage/sqlite/commit.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/damage.h"
#include "storage/sqlite/lists.h"
#include "storage/sqlite/log_folder.h"
#include "storage/sqlite/rows.h"
#include "storage/sqlite/schema.h"

namespace playvane {
namespace {

// A long reader stops the write-ahead log from being reused.
constexpr auto kReadLimit = std::chrono::seconds(5);
// A few milliseconds of work.
constexpr int64_t kShrinkPages = 256;

// SQLite takes longer to set up a sorter than to read a summary's few rows.
Store::Rows<TallyRow> LargestFirst(Store::Rows<TallyRow> rows, size_t most) {
  if (!rows.ok()) return rows;
  std::ranges::sort(*rows, {},
                    [](const TallyRow& row) { return std::tuple(-row.value, row.a, row.b); });
  rows->resize(std::min(rows->size(), most));
  for (TallyRow& row : *rows) row.period = 0;
  return rows;
}

class SqliteStore final : public Store {
 public:
  ~SqliteStore() override {
    const MutexLock lock(writer_mutex_);
    if (folder_ != nullptr && !PauseFolder().ok()) writer_->set_checkpoint_on_close(false);
  }

  absl::Status Open(const std::string& path, const SqliteOptions& options) {
    PV_TRY(CheckPartitionCount(options.partitions));
    std::error_code error;
    path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    if (error) return absl::InvalidArgumentError(error.message());
    vfs_ = options.vfs;
    PV_TRY(lock_.Acquire(path_));
    // SQLite would create the file readable by everyone. Its other files copy this one's mode.
    if (const int created = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        created >= 0) {
      close(created);
    } else if (std::filesystem::is_regular_file(path_, error) &&
               std::filesystem::is_empty(path_, error)) {
      // Made in advance, as for a container's mount, and so with no thought for its mode.
      chmod(path_.c_str(), 0600);
    }
    PV_TRY(OpenWriter());
    return WithWriter([&](SqliteConnection& db) { return Begin(db, options.partitions); });
  }

  const Layout& layout() const override { return layout_; }

  size_t DamagedTables() const override { return damage_.tables(); }

  absl::Status Write(const Commit& commit) override {
    const auto write = [&](SqliteConnection& db) {
      PV_TRY(WriteCommit(db, commit, eras_->back()));
      folder_->Advance(db);
      return absl::OkStatus();
    };
    return WithWriter(write, commit.position);
  }

  absl::Status Scrub() override {
    if (damage_.tables() > 0) {
      return absl::DataLossError("a damaged table keeps its rows until `playvane salvage` is run");
    }
    const MutexLock lock(writer_mutex_);
    PV_TRY(PauseFolder());
    // Free pages keep their old bytes, so the file gives them all up.
    PV_TRY(writer_->Script("PRAGMA incremental_vacuum"));
    return writer_->TruncateLog();
  }

  absl::StatusOr<bool> PurgeGame(uint32_t game, int kept_kind) override {
    const MutexLock lock(writer_mutex_);
    PV_TRY(folder_->status());
    for (const char* step : kGamePurge) {
      PV_ASSIGN(const int64_t dropped, writer_->Scalar(step, game, kept_kind));
      if (dropped == 0) continue;
      folder_->Advance(*writer_);
      return true;
    }
    return false;
  }

  absl::StatusOr<bool> Shrink() override {
    if (damage_.tables() > 0) return false;
    const MutexLock lock(writer_mutex_);
    PV_TRY(folder_->status());
    PV_ASSIGN(const int64_t free_pages, writer_->Scalar("PRAGMA freelist_count"));
    PV_TRY(writer_->Script(absl::StrCat("PRAGMA incremental_vacuum(", kShrinkPages, ")")));
    if (free_pages > kShrinkPages) {
      folder_->Advance(*writer_);
      return true;
    }
    PV_TRY(PauseFolder());
    // The file gets shorter only when the log is folded into it.
    writer_->TruncateLog().IgnoreError();
    return false;
  }

  absl::Status ReadJournal(const Partitions& /*all*/, JournalVisitor visit) override {
    // No read stays open during a visit, which may meet a damaged table and replace it.
    for (uint64_t position = 0;;) {
      std::optional<std::string> data;
      const auto read = [&](SqliteRow& row) {
        row.Read(position, data.emplace());
        return absl::OkStatus();
      };
      PV_TRY(WithReader([&](SqliteConnection& db) {
        return db.Query("SELECT * FROM journal WHERE position > ? ORDER BY position LIMIT 1", read,
                        position);
      }));
      if (!data) return absl::OkStatus();
      if (*data == kJournalGap) {
        data->clear();
        PV_TRY(WithWriter([&](SqliteConnection& db) {
          return db.Run("UPDATE journal SET data = x'' WHERE position >= ?", position);
        }));
      }
      PV_TRY(visit(position, *data));
    }
  }

  absl::StatusOr<uint64_t> LastName(const Partitions& /*all*/) override {
    return Number("SELECT coalesce(max(serial), 0) FROM names");
  }

  Rows<GameMark> GameMarks(uint32_t game) override {
    Rows<GameMark> marks = Whole<GameMark>({"games", "editions", "symbols"}, GAME_MARKS, game);
    // The marks come from indexes, which do not show that a game's latest rows were lost.
    PV_TRY(CheckNotLost<EditionRow>(
        "editions",
        EDITION_SELECT "AND number = (SELECT max(number) FROM editions WHERE game = g.game)"));
    PV_TRY(CheckNotLost<SymbolRow>("symbols", "SELECT game, number, kind, text FROM symbols"));
    return marks;
  }

  MaybeRow<EditionRow> FindEdition(uint32_t game, uint32_t number) override {
    return First(Whole<EditionRow>({"editions", "profiles"},
                                   EDITION_SELECT "AND g.game = ? AND number = ?", game, number));
  }

  Rows<SymbolRow> SymbolsAfter(uint32_t game, uint32_t number) override {
    return Whole<SymbolRow>({"symbols"}, SYMBOLS_AFTER, game, number);
  }

  Rows<PlayerRow> SomePlayers(uint32_t game, const Partitions& /*all*/, int most) override {
    return All<PlayerRow>("SELECT " PLAYER_COLUMNS " FROM player_rows WHERE game = ? LIMIT ?", game,
                          most);
  }

  Rows<SessionRow> LiveSessions(const Partitions& /*all*/) override {
    return All<SessionRow>("SELECT " SESSION_COLUMNS
                           " FROM session_rows WHERE game IN (SELECT game FROM games) AND test IN "
                           "(0, 1) AND status = 1");
  }

  Rows<KeyRow> Keys() override {
    return Whole<KeyRow>({"api_keys"}, "SELECT id, hash, record FROM api_keys ORDER BY rowid");
  }

  Rows<TombstoneRow> Tombstones() override {
    return Whole<TombstoneRow>({"tombstones"},
                               "SELECT key_high, key_low, game, time_ms, bars FROM tombstones");
  }

  MaybeRow<PlayerRow> FindPlayer(const PlayerKey& key) override {
    return Find<PlayerRow>("player_rows",
                           "SELECT " PLAYER_COLUMNS
                           " FROM player_rows WHERE key_high = ?1 AND key_low = ?2 UNION ALL "
                           "SELECT " BARRED_COLUMNS
                           " FROM tombstones WHERE key_high = ?1 AND key_low = ?2 AND bars = 1",
                           key.high, key.low);
  }

  MaybeRow<PlayerRow> FindPlayer(Id id) override {
    return Find<PlayerRow>("player_rows", "SELECT " PLAYER_COLUMNS " FROM player_rows WHERE id = ?",
                           id);
  }

  MaybeRow<SessionRow> FindSession(Id player, uint64_t key) override {
    return Find<SessionRow>(
        "session_rows", "SELECT " SESSION_COLUMNS " FROM session_rows WHERE player = ? AND key = ?",
        player, key);
  }

  MaybeRow<SessionRow> FindSession(Id id) override {
    return Find<SessionRow>("session_rows",
                            "SELECT " SESSION_COLUMNS " FROM session_rows WHERE id = ?", id);
  }

  Rows<ChunkRow> Chunks(Id session, uint64_t first_seq, uint64_t end_seq) override {
    const char* const sql =
        "SELECT session, first_seq, first_order, data FROM chunks "
        "WHERE session = ?1 AND first_seq < ?3 AND first_seq >= "
        "  (SELECT coalesce(max(first_seq), 0) FROM chunks WHERE session = ?1 AND first_seq <= ?2) "
        "ORDER BY first_seq, first_order";
    PV_ASSIGN(std::vector<ChunkRow> rows, All<ChunkRow>(sql, session, first_seq, end_seq));
    const auto start = [](const ChunkRow& row) {
      return std::pair(row.first_seq, row.first_order);
    };
    for (const std::string& old : damage_.Incomplete("chunks")) {
      // An older table holds only earlier chunks, and perhaps a shorter copy of the first one here.
      if (!rows.empty() && rows.front().first_seq <= std::max<uint64_t>(first_seq, 1)) break;
      PV_ASSIGN(std::vector<ChunkRow> earlier,
                FromOld<ChunkRow>("chunks", old, sql, session, first_seq, end_seq));
      std::erase_if(earlier, [&](const ChunkRow& row) {
        return !rows.empty() && start(row) >= start(rows.front());
      });
      rows.insert(rows.begin(), earlier.begin(), earlier.end());
    }
    return rows;
  }

  absl::StatusOr<uint64_t> FirstStoredSeq(Id session) override {
    const char* const sql = "SELECT coalesce(min(first_seq), 0) FROM chunks WHERE session = ?";
    PV_ASSIGN(int64_t first, Number(sql, session));
    for (const std::string& old : damage_.Incomplete("chunks")) {
      if (first == 1) break;
      PV_ASSIGN(const int64_t earlier, FirstNumber(FromOld<int64_t>("chunks", old, sql, session)));
      if (earlier != 0) first = earlier;
    }
    return first;
  }

  absl::StatusOr<bool> IsTestPlayer(Id player) override {
    PV_ASSIGN(const int64_t found, Number("SELECT test FROM player_rows WHERE id = ?", player));
    return found != 0;
  }

  Rows<ShiftRow> ShiftsNumbered(Id player, int64_t first, int64_t last) override {
    return Whole<ShiftRow>(
        {"shift_rows"},
        "SELECT " SHIFT_COLUMNS
        " FROM shift_rows WHERE player = ? AND number BETWEEN ? AND ? ORDER BY number",
        player, first, last);
  }

  MaybeRow<ShiftRow> LastShift(Id player) override {
    return One<ShiftRow>("SELECT " SHIFT_COLUMNS
                         " FROM shift_rows WHERE player = ? ORDER BY number DESC LIMIT 1",
                         player);
  }

  Rows<Listed<PlayerRow>> ListPlayers(const Page& page) override {
    return List<PlayerRow>(page, PlayerListPlan(page));
  }
  Rows<Listed<SessionRow>> ListSessions(const Page& page) override {
    return List<SessionRow>(page, SessionListPlan(page));
  }
  Rows<Listed<ShiftRow>> ListShifts(const Page& page) override {
    return List<ShiftRow>(page, ShiftListPlan(page));
  }
  Rows<Listed<StoryRow>> ListStories(const Page& page) override {
    return List<StoryRow>(page, StoryListPlan(page));
  }

  Rows<Listed<ShiftRow>> ShiftChanges(uint32_t game, int64_t after_version, int most) override {
    return Whole<Listed<ShiftRow>>(
        {"shift_rows"},
        "SELECT alarm_ms, version, " LISTED_SHIFT_COLUMNS
        " FROM shift_rows WHERE game = ? AND test = 0 AND version > ? ORDER BY version LIMIT ?",
        game, after_version, most);
  }

  absl::StatusOr<int64_t> LastCursor() override {
    return Number("SELECT last_cursor FROM progress");
  }

  std::shared_ptr<const std::vector<EraRow>> Eras() override { return eras_; }

  absl::StatusOr<uint64_t> LastDropped(uint32_t game, Feed feed) override {
    return Number("SELECT cursor FROM drop_marks WHERE game = ? AND feed = ?", game,
                  static_cast<int>(feed));
  }

  absl::StatusOr<int64_t> TrustedTime() override {
    return Number("SELECT trusted_time_ms FROM progress");
  }

  Rows<TallyRow> TalliesByPeriod(const TallyQuery& query) override {
    return All<TallyRow>("SELECT game, kind, a, b, value, period" TALLIES_ASKED_FOR
                         "AND value != 0 ORDER BY period, a, b LIMIT $6",
                         query.game, query.kind, query.first, query.last, query.least_a,
                         query.most);
  }

  Rows<TallyRow> Tallies(const TallyQuery& query) override {
    if (query.first == query.last) {
      TallyQuery whole = query;
      whole.most = TallyQuery().most;
      return LargestFirst(TalliesByPeriod(whole), query.most);
    }
    return All<TallyRow>(SUMMED_TALLIES, query.game, query.kind, query.first, query.last,
                         query.least_a, query.most);
  }

  Rows<TallyRow> TalliesOf(uint32_t game, int kind, uint32_t a) override {
    return All<TallyRow>(
        "SELECT game, kind, a, b, value, 0 FROM tallies WHERE game = ? AND kind = ? AND a = ? AND "
        "period = 0 AND value != 0 ORDER BY value DESC, b",
        game, kind, a);
  }

  Rows<TallyRow> TopTallies(uint32_t game, int kind, int most) override {
    return LargestFirst(
        All<TallyRow>("SELECT game, kind, a, b, value, 0 FROM tallies INDEXED BY tallies_by_value "
                      "WHERE game = ? AND kind = ? AND b = 0 AND period = 0 AND value > 0 ORDER BY "
                      "value DESC, a DESC LIMIT ?",
                      game, kind, most),
        most);
  }

  Rows<ManifestRow> OpenManifests(const Partitions& /*all*/) override {
    return All<ManifestRow>(OPEN_MANIFESTS);
  }

  MaybeRow<ManifestRow> NextManifest(uint32_t game, uint64_t cursor) override {
    return First(Whole<ManifestRow>(
        {"manifests"}, MANIFEST_SELECT "WHERE game = ? AND cursor >= ? ORDER BY cursor LIMIT 1",
        game, cursor));
  }

  MaybeRow<ManifestRow> DueManifest(uint32_t game, Retained what, int64_t time_ms,
                                    const Partitions& /*all*/) override {
    // Retention could not reach a damaged table's rows, and salvage would bring them back.
    if (damage_.tables() > 0) return std::nullopt;
    for (const int swept : NotSweptFor(what)) {
      MaybeRow<ManifestRow> row = One<ManifestRow>(
          MANIFEST_SELECT "WHERE game = ? AND swept = ? AND time_ms < ? ORDER BY time_ms LIMIT 1",
          game, swept, time_ms);
      if (!row.ok() || *row) return row;
    }
    return std::nullopt;
  }

  MaybeRow<NameRow> FindName(Id id) override {
    return Find<NameRow>("names",
                         "SELECT ?, text FROM names WHERE serial = ? AND typeof(text) = 'text'", id,
                         SerialOf(id));
  }

 private:
  using Work = absl::FunctionRef<absl::Status(SqliteConnection&)>;

  absl::Status OpenWriter() {
    const MutexLock lock(writer_mutex_);
    PV_ASSIGN(writer_, SqliteConnection::Open(path_, vfs_, SqliteConnection::Access::kWrite));
    // FAST clears the unused parts of pages. ON, which is Debian's default, would also write every
    // trimmed journal page again.
    PV_TRY(writer_->Script("PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST"));
    // Closing would fold a leftover log into a database that is to be refused untouched.
    writer_->set_checkpoint_on_close(false);
    PV_TRY(MigrateSqlite(*writer_, SqliteMigrations()));
    writer_->set_checkpoint_on_close(true);
    PV_TRY(writer_->Query("PRAGMA journal_mode = WAL", [](SqliteRow& mode) {
      return mode.Bytes() == "wal"
                 ? absl::OkStatus()
                 : absl::FailedPreconditionError("its file system cannot hold a write-ahead log");
    }));
    PV_TRY(writer_->Script("PRAGMA cache_size = -4096; PRAGMA journal_size_limit = 100000000"));
    writer_->LeaveLogToCaller();
    PV_ASSIGN(auto second, SqliteConnection::Open(path_, vfs_, SqliteConnection::Access::kWrite));
    second->set_checkpoint_on_close(false);
    // A connection finds the log with its first read.
    PV_TRY(second->Script("PRAGMA synchronous = FULL; PRAGMA user_version"));
    folder_ = std::make_unique<LogFolder>(std::move(second));
    return damage_.Load(*writer_);
  }

  absl::Status PauseFolder() ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_) {
    folder_->Pause();
    return folder_->status();
  }

  absl::Status Begin(SqliteConnection& db, uint32_t partitions) {
    PV_TRY(db.Run(
        "INSERT INTO layout SELECT ?, randomblob(16) WHERE NOT EXISTS (SELECT 1 FROM layout)",
        partitions));
    // A server that was killed may have left a commit that can be read, but was never synced.
    // Resends of its events are acknowledged without another write.
    PV_TRY(db.SyncLog());
    PV_TRY(BeginEra(db));
    return db.Query("SELECT partitions, secret FROM layout", [&](SqliteRow& row) {
      row.Read(layout_.partitions);
      const absl::string_view secret = row.Bytes();
      if (secret.size() != layout_.secret.size()) return absl::DataLossError("damaged layout");
      std::copy(secret.begin(), secret.end(), layout_.secret.begin());
      return absl::OkStatus();
    });
  }

  // Nothing shows whether the file has been put back from a copy, so every start begins one.
  absl::Status BeginEra(SqliteConnection& db) {
    std::vector<EraRow> eras;
    PV_TRY(Collect(db, eras, ERAS));
    PV_ASSIGN(const int64_t last_cursor, db.Scalar("SELECT last_cursor FROM progress"));
    const int64_t least_id = eras.empty() ? 1 : eras.back().id + 1;
    eras.push_back({std::max(least_id, absl::ToUnixMicros(absl::Now())), last_cursor});
    eras_ = std::make_shared<const std::vector<EraRow>>(std::move(eras));
    return absl::OkStatus();
  }

  // These two replace each damaged table that `work` meets, and then run it again.
  absl::Status WithWriter(Work work, uint64_t position = 0) {
    const MutexLock lock(writer_mutex_);
    PV_TRY(folder_->status());
    while (true) {
      absl::Status status = work(*writer_);
      if (FailedSql(status).empty()) return status;
      PV_TRY(damage_.Replace(*writer_, status, position));
    }
  }

  absl::Status WithReader(Work work) {
    while (true) {
      const size_t replacements = damage_.replacements();
      absl::Status status = ReadOnce(work);
      if (FailedSql(status).empty()) return status;
      const MutexLock lock(writer_mutex_);
      if (damage_.replacements() == replacements) PV_TRY(damage_.Replace(*writer_, status, 0));
    }
  }

  absl::Status ReadOnce(Work read) {
    std::unique_ptr<SqliteConnection> db;
    if (const MutexLock lock(readers_mutex_); !readers_.empty()) {
      db = std::move(readers_.back());
      readers_.pop_back();
    }
    if (db == nullptr) {
      PV_ASSIGN(db, SqliteConnection::Open(path_, vfs_, SqliteConnection::Access::kRead));
    }
    db->set_deadline(std::chrono::steady_clock::now() + kReadLimit);
    absl::Status status = read(*db);
    // The time limit can interrupt even a ROLLBACK, and the snapshot would then never end.
    if (db->in_transaction()) return status;
    const MutexLock lock(readers_mutex_);
    readers_.push_back(std::move(db));
    return status;
  }

  template <typename Row, typename Fill>
  Rows<Row> Gather(Fill fill) {
    std::vector<Row> rows;
    PV_TRY(WithReader([&](SqliteConnection& db) {
      rows.clear();
      return fill(db, rows);
    }));
    return rows;
  }

  template <typename Row, typename... Parameters>
  Rows<Row> All(const char* sql, const Parameters&... parameters) {
    return Gather<Row>([&](auto& db, auto& rows) { return Collect(db, rows, sql, parameters...); });
  }

  template <typename Row>
  Rows<Listed<Row>> List(const Page& page, const ListPlan& plan) {
    return Gather<Listed<Row>>(
        [&](auto& db, auto& rows) { return MergeRanges(db, page, plan, rows); });
  }

  template <typename Row, typename... Parameters>
  MaybeRow<Row> One(const char* sql, const Parameters&... parameters) {
    return First(All<Row>(sql, parameters...));
  }

  // Runs a query on `old`, the damaged table that `table` has replaced.
  template <typename Row, typename... Parameters>
  Rows<Row> FromOld(const std::string& table, const std::string& old, const char* sql,
                    const Parameters&... parameters) {
    const char* const query = KeepForGood(
        absl::StrReplaceAll(absl::StrCat(sql, " "), {{" " + table + " ", " " + old + " "}}));
    std::vector<Row> rows;
    const absl::Status status =
        ReadOnce([&](SqliteConnection& db) { return Collect(db, rows, query, parameters...); });
    if (absl::IsDataLoss(status)) {
      return absl::DataLossError(
          absl::StrCat("it was stored in a damaged part of the table ", table));
    }
    PV_TRY(status);
    return rows;
  }

  // DataLoss if the query would have needed a row that `table` has lost.
  template <typename Row, typename... Parameters>
  absl::Status CheckNotLost(const char* table, const char* sql, const Parameters&... parameters) {
    for (const std::string& old : damage_.Incomplete(table)) {
      PV_TRY(FromOld<Row>(table, old, sql, parameters...).status());
    }
    return absl::OkStatus();
  }

  // As One, but a row that was lost is not taken for one that never existed.
  template <typename Row, typename... Parameters>
  MaybeRow<Row> Find(const char* table, const char* sql, const Parameters&... parameters) {
    MaybeRow<Row> row = One<Row>(sql, parameters...);
    if (row.ok() && !*row) PV_TRY(CheckNotLost<Row>(table, sql, parameters...));
    return row;
  }

  // As All, but never a part of the answer.
  template <typename Row, typename... Parameters>
  Rows<Row> Whole(std::initializer_list<const char*> tables, const char* sql,
                  const Parameters&... parameters) {
    Rows<Row> rows = All<Row>(sql, parameters...);
    for (const char* table : tables) PV_TRY(CheckNotLost<Row>(table, sql, parameters...));
    return rows;
  }

  template <typename... Parameters>
  absl::StatusOr<int64_t> Number(const char* sql, const Parameters&... parameters) {
    return FirstNumber(All<int64_t>(sql, parameters...));
  }

  std::string path_;
  std::string vfs_;
  Layout layout_;
  std::shared_ptr<const std::vector<EraRow>> eras_;
  // Destroyed in reverse: the writer closes last, and so folds the log into the file.
  DatabaseLock lock_;
  SqliteDamage damage_;
  // A reader takes it only to replace a damaged table.
  Mutex writer_mutex_;
  std::unique_ptr<SqliteConnection> writer_ ABSL_GUARDED_BY(writer_mutex_);
  std::unique_ptr<LogFolder> folder_;
  Mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteConnection>> readers_ ABSL_GUARDED_BY(readers_mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path,
                                                       const SqliteOptions& options) {
  auto store = std::make_unique<SqliteStore>();
  PV_TRY(CannotOpen(path, store->Open(path, options)));
  return store;
}

}  // namespace playvane
