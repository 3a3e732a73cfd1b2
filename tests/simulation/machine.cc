#include "tests/simulation/machine.h"

#include <filesystem>
#include <future>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/ops/queries.h"
#include "storage/sqlite_schema.h"
#include "storage/sqlite_store.h"
#include "tests/simulation/script.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

// The store takes its lock on the real file system, so the path must be real too.
const std::string& DatabasePath() {
  static const TempDir folder;
  static const std::string path = std::filesystem::weakly_canonical(folder.Path("playvane.db"));
  return path;
}

template <typename Response, typename Begin>
absl::StatusOr<Response> Await(Begin begin) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<Response>>>();
  auto future = promise->get_future();
  begin([promise](absl::StatusOr<Response> response) { promise->set_value(std::move(response)); });
  return future.get();
}

template <typename Request>
Request AboutTheGame() {
  Request request;
  request.set_game(kSimulatedGame);
  return request;
}

// The first column of each row, a line each.
absl::StatusOr<std::string> Lines(SqliteConnection& db, const char* sql) {
  std::string lines;
  PV_TRY(db.Query(sql, [&](SqliteRow& row) {
    absl::StrAppend(&lines, row.Bytes(), "\n");
    return absl::OkStatus();
  }));
  return lines;
}

constexpr const char* kStateSql = R"sql(
SELECT printf('model %s %s', text, hex(state))
  FROM player_rows JOIN names ON serial = id & 0xffffffffffff
UNION ALL SELECT printf('session %s %d %d %d %d %d %d %d %s', text, status, phase, next_seq,
                        event_count, action_count, start_ms, last_event_ms, hex(state))
  FROM session_rows JOIN names ON serial = id & 0xffffffffffff
UNION ALL SELECT printf('shift %s %d %d %d %d %d %s %s %d %d %d %d %s', text, number, kind, seq,
                        action_index, outcome, from_type, to_type, distractions, location,
                        alarm_ms, end_ms, hex(evidence))
  FROM shift_rows LEFT JOIN names ON serial = session & 0xffffffffffff
UNION ALL SELECT printf('story %s %d %d %s', text, number, end_ms, hex(data))
  FROM story_rows LEFT JOIN names ON serial = player & 0xffffffffffff
UNION ALL SELECT printf('edition %d %d %d', game, number, length(record)) FROM editions
UNION ALL SELECT printf('symbol %d %d %d %s', game, number, kind, text) FROM symbols
UNION ALL SELECT DISTINCT printf('events of %s', text)
  FROM chunks LEFT JOIN names ON serial = session & 0xffffffffffff
ORDER BY 1)sql";

}  // namespace

Machine::Machine(uint64_t seed, MachineOptions options, Census& census)
    : options_(std::move(options)), census_(census), disk_(seed, census) {
  disk_.SeedSqlite();
  disk_.Put(DatabasePath(), options_.database);
  if (options_.bug == PlantedBug::kIgnoresSyncs) disk_.IgnoreSyncs();
}

absl::Status Machine::Start() {
  PV_ASSIGN(
      std::unique_ptr<Store> store,
      OpenSqliteStore(DatabasePath(), {.partitions = options_.partitions, .vfs = disk_.name()}));
  store_ = std::make_unique<WatchedStore>(std::move(store), disk_, options_.bug);
  EngineOptions options;
  options.idle_timeout = absl::InfiniteDuration();
  options.journal_bytes = options_.journal_bytes;
  options.timed_checkpoints = false;
  options.background_fits = false;
  options.retry_pause = absl::Microseconds(100);
  options.clock = [this] { return absl::FromUnixMillis(time_ms_); };
  PV_ASSIGN(engine_, Engine::Open(*store_, options));
  return absl::OkStatus();
}

void Machine::Stop() {
  engine_ = nullptr;
  if (store_ != nullptr && store_->crashed_in_checkpoint()) ++census_["crashes in a checkpoint"];
  store_ = nullptr;
  if (disk_.crashed()) disk_.Reboot();
}

void Machine::Settle() {
  while (!disk_.crashed()) {
    const EngineStats stats = engine_->Stats();
    if (!stats.writable) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    } else if (stats.journal_bytes > options_.journal_bytes / 2 && !stats.games.empty()) {
      // A request with no events returns after the writer's next turn.
      v1::IngestRequest nothing;
      nothing.set_game(stats.games.front().id);
      Ingest(nothing).IgnoreError();
    } else {
      return;
    }
  }
}

absl::StatusOr<v1::IngestResponse> Machine::Ingest(const v1::IngestRequest& request) {
  PV_ASSIGN(const std::string bytes, Await<std::string>([&](auto reply) {
              engine_->Ingest(request.SerializeAsString(), reply);
            }));
  v1::IngestResponse response;
  if (!response.ParseFromString(bytes)) return absl::InternalError("a malformed response");
  return response;
}

absl::Status Machine::Put(const v1::Game& game) {
  v1::PutGameRequest request;
  *request.mutable_game() = game;
  return Await<v1::PutGameResponse>([&](auto reply) { engine_->PutGame(request, reply); }).status();
}

absl::Status Machine::Delete(const std::string& player) {
  auto request = AboutTheGame<v1::DeletePlayerRequest>();
  request.set_player_id(player);
  return Await<v1::DeletePlayerResponse>([&](auto reply) { engine_->DeletePlayer(request, reply); })
      .status();
}

absl::StatusOr<v1::ExportPlayerResponse> Machine::Export(const std::string& player) {
  auto request = AboutTheGame<v1::ExportPlayerRequest>();
  request.set_player_id(player);
  return Queries(*engine_, *store_).ExportPlayer(request);
}

absl::StatusOr<std::string> Machine::FinalState() {
  PV_TRY(engine_->Checkpoint());
  Queries queries(*engine_, *store_);
  PV_ASSIGN(const v1::ListGamesResponse games, queries.ListGames({}));
  PV_ASSIGN(v1::GetSummaryResponse summary,
            queries.GetSummary(AboutTheGame<v1::GetSummaryRequest>()));
  // A player's favourite is counted under the definition that held at their last checkpoint.
  summary.clear_favorites();
  // These two describe the running process.
  summary.clear_recent_rejections();
  summary.clear_max_lag_ms();
  Stop();

  PV_ASSIGN(const auto db,
            SqliteConnection::Open(DatabasePath(), disk_.name(), SqliteConnection::Access::kRead));
  PV_ASSIGN(const std::string integrity, Lines(*db, "PRAGMA integrity_check"));
  if (integrity != "ok\n") return absl::DataLossError("the integrity check says: " + integrity);
  PV_ASSIGN(const std::string rows, Lines(*db, kStateSql));
  return absl::StrCat(rows, games.ShortDebugString(), "\n", summary.ShortDebugString());
}

std::string EmptyFormat1() {
  const TempDir folder;
  auto db =
      SqliteConnection::Open(folder.Write("empty.db", ""), "", SqliteConnection::Access::kWrite)
          .value();
  absl::Status status = MigrateSqlite(*db, SqliteMigrations().first(1));
  // As format 1 left its files.
  status.Update(db->Script("PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA journal_mode = WAL"));
  if (!status.ok()) throw std::runtime_error(status.ToString());
  db = nullptr;
  return folder.Read("empty.db");
}

}  // namespace playvane
