#include "tests/simulation/machine.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/ops/queries.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/store.h"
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

template <typename Request>
Request AboutPlayer(const std::string& player) {
  auto request = AboutTheGame<Request>();
  request.set_player_id(player);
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

// The simulated game's events are left out, since retention drops some and they are judged apart.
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
UNION ALL SELECT printf('edition %d %d %d', game, number, profile_version) FROM editions
UNION ALL SELECT printf('profile %d %d %d', game, profile_version, length(profile)) FROM profiles
UNION ALL SELECT DISTINCT printf('events of %s', text)
  FROM chunks LEFT JOIN names ON serial = session & 0xffffffffffff
  WHERE session NOT IN (SELECT s.id FROM session_rows s JOIN games g USING (game)
                        WHERE g.id = 'simulated')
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
  store_ = std::make_unique<WatchedStore>(std::move(store), std::bind_front(&Machine::Write, this),
                                          options_.bug);
  EngineOptions options;
  options.idle_timeout = options.left_timeout = absl::Milliseconds(kLongDayMs * 3 / 4);
  options.journal_bytes = options_.journal_bytes;
  options.timed_checkpoints = false;
  options.background_fits = false;
  options.retry_pause = absl::Microseconds(100);
  options.clock_speed = options_.acts_by_itself ? std::numeric_limits<double>::infinity() : 0;
  options.clock = [this, caller = std::this_thread::get_id()] {
    // Seen from half a day ago, neither yesterday's sessions nor today's are idle.
    const bool lags = !options_.acts_by_itself && std::this_thread::get_id() != caller;
    return absl::FromUnixMillis(std::max(kFirstDayMs, time_ms_ - (lags ? kLongDayMs / 2 : 0)));
  };
  PV_ASSIGN(engine_, Engine::Open(*store_, options));
  return absl::OkStatus();
}

void Machine::Stop() {
  engine_ = nullptr;
  store_ = nullptr;
  if (disk_.crashed()) disk_.Reboot();
  const absl::MutexLock lock(&mutex_);
  for (const std::string& what : std::exchange(interrupted_, {})) ++census_["crashes in " + what];
}

absl::Status Machine::Write(Store& store, const Commit& commit) {
  const absl::MutexLock lock(&mutex_);
  const bool running = !disk_.crashed();
  absl::Status status = log_.Write(store, commit, time_ms_);
  if (!running || !disk_.crashed()) return status;
  if (!commit.players.empty()) interrupted_.emplace_back("a checkpoint");
  if (!commit.swept.empty()) interrupted_.emplace_back("retention");
  return status;
}

absl::StatusOr<Committed> Machine::Commits() {
  const absl::MutexLock lock(&mutex_);
  return log_.Read(*store_);
}

void Machine::AwaitRecovery() {
  while (!disk_.crashed() && !engine_->Writable()) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

absl::Status Machine::AwaitCommit() { return Ingest(AboutTheGame<v1::IngestRequest>()).status(); }

absl::StatusOr<v1::IngestResponse> Machine::Ingest(const v1::IngestRequest& request) {
  PV_ASSIGN(const std::string bytes, Await<std::string>([&](auto reply) {
              engine_->Ingest(request.SerializeAsString(), reply);
            }));
  v1::IngestResponse response;
  if (!response.ParseFromString(bytes)) return absl::InternalError("a malformed response");
  return response;
}

absl::StatusOr<v1::PutGameResponse> Machine::Put(const v1::Game& game,
                                                 const std::optional<v1::Profile>& profile) {
  v1::PutGameRequest request;
  *request.mutable_game() = game;
  if (profile) *request.mutable_profile() = *profile;
  return Await<v1::PutGameResponse>([&](auto reply) { engine_->PutGame(request, reply); });
}

absl::StatusOr<v1::FitProfileResponse> Machine::Fit() {
  return Await<v1::FitProfileResponse>(
      [&](auto reply) { engine_->FitProfile(AboutTheGame<v1::FitProfileRequest>(), reply); });
}

absl::Status Machine::Delete(const std::string& player) {
  const auto request = AboutPlayer<v1::DeletePlayerRequest>(player);
  return Await<v1::DeletePlayerResponse>([&](auto reply) { engine_->DeletePlayer(request, reply); })
      .status();
}

absl::Status Machine::Readmit(const std::string& player) {
  const auto request = AboutPlayer<v1::ReadmitPlayerRequest>(player);
  const auto begin = [&](auto reply) { engine_->ReadmitPlayer(request, reply); };
  return Await<v1::ReadmitPlayerResponse>(begin).status();
}

absl::Status Machine::Ask(Question question, const std::string& player) {
  Queries queries(*engine_, *store_);
  if (question == Question::kDecide) {
    const auto request = AboutPlayer<v1::DecideRequest>(player);
    return Await<v1::DecideResponse>([&](auto reply) { engine_->Decide(request, reply); }).status();
  }
  if (question == Question::kGetPlayer) {
    const auto request = AboutPlayer<v1::GetPlayerRequest>(player);
    const auto begin = [&](auto reply) { engine_->GetPlayer(request, reply); };
    return Await<v1::GetPlayerResponse>(begin).status();
  }
  return question == Question::kListSessions
             ? queries.ListSessions(AboutPlayer<v1::ListSessionsRequest>(player)).status()
             : queries.GetSummary(AboutTheGame<v1::GetSummaryRequest>()).status();
}

absl::StatusOr<v1::Retention> Machine::Retention() {
  const auto begin = [&](auto reply) {
    engine_->GetGame(AboutTheGame<v1::GetGameRequest>(), reply);
  };
  PV_ASSIGN(const v1::GetGameResponse response, Await<v1::GetGameResponse>(begin));
  return response.game().retention();
}

absl::StatusOr<v1::ExportPlayerResponse> Machine::ExportPlayer(const std::string& player) {
  return Queries(*engine_, *store_).ExportPlayer(AboutPlayer<v1::ExportPlayerRequest>(player));
}

absl::StatusOr<v1::ExportResponse> Machine::ExportEvents(const std::string& cursor,
                                                         bool resume_anyway) {
  auto request = AboutTheGame<v1::ExportRequest>();
  request.set_kind(v1::EXPORT_KIND_EVENTS);
  request.set_cursor(cursor);
  request.set_resume_anyway(resume_anyway);
  PV_ASSIGN(const std::string bytes, Queries(*engine_, *store_).Export(request));
  v1::ExportResponse page;
  if (!page.ParseFromString(bytes)) return absl::InternalError("the page is no ExportResponse");
  return page;
}

absl::StatusOr<std::string> Machine::FinalState() {
  PV_TRY(engine_->Checkpoint());
  Queries queries(*engine_, *store_);
  PV_ASSIGN(const v1::ListGamesResponse games, queries.ListGames({}));
  PV_ASSIGN(v1::GetSummaryResponse summary,
            queries.GetSummary(AboutTheGame<v1::GetSummaryRequest>()));
  // A player's favourite is counted under the definition that held at their last checkpoint.
  summary.clear_favorites();
  // These describe the running process.
  summary.clear_probing();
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

const std::string& EmptyDatabase(size_t format) {
  static std::map<size_t, std::string> files;
  if (files.contains(format)) return files[format];
  const TempDir folder;
  auto db =
      SqliteConnection::Open(folder.Write("empty.db", ""), "", SqliteConnection::Access::kWrite)
          .value();
  absl::Status status = MigrateSqlite(*db, SqliteMigrations().first(format));
  // As each format left its files.
  if (format == 1) status.Update(db->Script("PRAGMA auto_vacuum = NONE; VACUUM"));
  status.Update(db->Script("PRAGMA journal_mode = WAL"));
  if (!status.ok()) throw std::runtime_error(status.ToString());
  db = nullptr;
  return files[format] = folder.Read("empty.db");
}

}  // namespace playvane
