#include "tests/server/engine/rig.h"

#include <sqlite3.h>

#include <cstdlib>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "storage/postgres/store.h"
#include "tools/process/child_postgres.h"

namespace playvane {

bool OnPostgres() { return std::getenv("PLAYVANE_TEST_POSTGRES") != nullptr; }

std::string NewPostgresDatabase() {
  static ChildPostgres postgres({"fsync=off"});
  return postgres.Url(postgres.CreateDatabase());
}

v1::Event ActionEvent(const std::string& type, const std::string& distraction) {
  v1::Event event;
  event.mutable_action()->set_type(type);
  event.mutable_action()->set_distraction(distraction);
  return event;
}

v1::Event SceneEvent(const std::string& location, const std::vector<std::string>& available,
                     const std::vector<std::string>& placed) {
  v1::Event event;
  event.mutable_scene()->set_location(location);
  event.mutable_scene()->mutable_available()->Add(available.begin(), available.end());
  event.mutable_scene()->mutable_placed()->Add(placed.begin(), placed.end());
  return event;
}

v1::Event EndEvent() { return FromText<v1::Event>("end {}"); }

std::vector<v1::Event> Actions(const std::string& type, int count) {
  std::vector<v1::Event> events(count, ActionEvent(type));
  return events;
}

v1::SessionEvents Entry(const std::string& player, const std::string& session, uint64_t first_seq,
                        const std::vector<v1::Event>& events) {
  v1::SessionEvents entry;
  entry.set_player_id(player);
  entry.set_session_id(session);
  entry.set_first_seq(first_seq);
  entry.mutable_events()->Add(events.begin(), events.end());
  return entry;
}

v1::Game TownGame() {
  auto game = FromText<v1::Game>(
      R"(id: "town" action_types: ["look", "talk", "read", "eat"] neutral_types: "move")");
  for (const std::string& type : game.action_types()) {
    for (const char* suffix : {"-1", "-2"}) {
      v1::Distraction& distraction = *game.add_distractions();
      distraction.set_id(type + suffix);
      distraction.set_type(type);
    }
  }
  return game;
}

void WaitUntil(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Rig::Rig(EngineOptions options, const v1::Game& game, uint32_t partitions)
    : options_(std::move(options)), partitions_(partitions) {
  std::string folder = std::filesystem::temp_directory_path() / "playvane-XXXXXX";
  folder_ = mkdtemp(folder.data());
  options_.clock = [this] { return absl::FromUnixMillis(now_ms_); };
  if (OnPostgres()) {
    url_ = NewPostgresDatabase();
    OpenPostgresStore(url_, {.partitions = partitions_}).value();
  }
  disk_ = OnPostgres() ? PostgresDisk(url_) : SqliteDisk();
  Start();
  EXPECT_EQ(Put(game).status(), absl::OkStatus());
}

Rig::~Rig() {
  Stop();
  std::filesystem::remove_all(folder_);
}

void Rig::Start() {
  if (OnPostgres()) {
    store_ = OpenPostgresStore(url_, {.lease = absl::Minutes(10)}).value();
  } else {
    store_ = OpenSqliteStore(path(), {.partitions = partitions_, .vfs = kFaultyVfs}).value();
  }
  engine_ = Engine::Open(*store_, options_).value();
  if (!OnPostgres()) return;
  membership_.emplace(*store_->shared(), *engine_, ServerRow(), Membership::Hooks());
  mover_.emplace(*store_->shared(), *engine_, *membership_, [] {});
  EXPECT_EQ(mover_->CatchUp(), absl::OkStatus());
}

void Rig::AwaitService() {
  WaitUntil(
      [this] { return engine_->Writable() && engine_->Stats().partitions_served == partitions_; });
}

void Rig::Stop() {
  mover_.reset();
  membership_.reset();
  engine_ = nullptr;
  store_ = nullptr;
}

void Rig::Restart() {
  Stop();
  Start();
}

void Rig::Crash() {
  disk().Set(Disk::Trouble::kFull);
  Stop();
  disk().Set(Disk::Trouble::kNone);
  Start();
}

std::string Rig::StoredBytes() const {
  std::string bytes;
  if (OnPostgres()) {
    for (const std::string& query :
         Sql("SELECT format('SELECT encode(%I, ''hex'') FROM %I', attname, tablename) FROM "
             "pg_tables "
             "JOIN pg_attribute ON attrelid = (schemaname || '.' || tablename)::regclass "
             "WHERE schemaname = 'playvane' AND atttypid = 'bytea'::regtype")) {
      for (const std::string& hex : Sql(query)) bytes += absl::HexStringToBytes(hex);
    }
    return bytes;
  }
  // Closing a descriptor of the database would drop this process's locks on it.
  FILE* pipe = popen(absl::StrCat("cat '", path(), "'*").c_str(), "r");
  std::array<char, 1 << 16> buffer{};
  while (const size_t size = fread(buffer.data(), 1, buffer.size(), pipe)) {
    bytes.append(buffer.data(), size);
  }
  pclose(pipe);
  return bytes;
}

absl::StatusOr<uint32_t> Rig::Put(const v1::Game& game, const std::optional<v1::Profile>& profile) {
  v1::PutGameRequest request;
  *request.mutable_game() = game;
  if (profile) *request.mutable_profile() = *profile;
  const auto response =
      Call<v1::PutGameResponse>([&](auto reply) { engine_->PutGame(request, reply); }).get();
  if (!response.ok()) return response.status();
  return response->revision();
}

absl::StatusOr<v1::FitProfileResponse> Rig::Fit(const std::string& game) {
  v1::FitProfileRequest request;
  request.set_game(game);
  return Call<v1::FitProfileResponse>([&](auto reply) { engine_->FitProfile(request, reply); })
      .get();
}

std::future<absl::StatusOr<std::string>> Rig::StartIngest(std::string bytes) {
  return Call<std::string>([&](auto reply) { engine_->Ingest(std::move(bytes), reply); });
}

absl::StatusOr<v1::IngestResponse> Rig::Ingest(const std::vector<v1::SessionEvents>& entries,
                                               const std::string& game) {
  v1::IngestRequest request;
  request.set_game(game);
  request.mutable_sessions()->Add(entries.begin(), entries.end());
  const absl::StatusOr<std::string> bytes = StartIngest(request.SerializeAsString()).get();
  if (!bytes.ok()) return bytes.status();
  v1::IngestResponse response;
  EXPECT_TRUE(response.ParseFromString(*bytes));
  EXPECT_EQ(response.sessions_size(), request.sessions_size());
  return response;
}

v1::SessionAck Rig::Send(const v1::SessionEvents& entry) {
  return Ingest({entry}).value().sessions(0);
}

absl::StatusOr<v1::GetPlayerResponse> Rig::Player(const std::string& player) {
  v1::GetPlayerRequest request;
  request.set_game("town");
  request.set_player_id(player);
  return Call<v1::GetPlayerResponse>([&](auto reply) { engine_->GetPlayer(request, reply); }).get();
}

v1::DecideResponse Rig::Decide(const std::string& player,
                               const std::vector<std::string>& available) {
  v1::DecideRequest request;
  request.set_game("town");
  request.set_player_id(player);
  request.mutable_available()->Add(available.begin(), available.end());
  return Decide(request);
}

v1::DecideResponse Rig::Decide(const v1::DecideRequest& request) {
  return Call<v1::DecideResponse>([&](auto reply) { engine_->Decide(request, reply); })
      .get()
      .value();
}

v1::GetGameResponse Rig::Game() {
  const auto request = FromText<v1::GetGameRequest>("game: 'town' include_profile: true");
  return Call<v1::GetGameResponse>([&](auto reply) { engine_->GetGame(request, reply); })
      .get()
      .value();
}

v1::GetSessionResponse Rig::Session(const std::string& player, const std::string& session) {
  auto request = FromText<v1::GetSessionRequest>("game: 'town' page_size: 173");
  request.set_player_id(player);
  request.set_session_id(session);
  v1::GetSessionResponse all;
  do {
    v1::GetSessionResponse page = queries().GetSession(request).value();
    request.set_page_token(page.next_page_token());
    page.clear_next_page_token();
    all.MergeFrom(page);
  } while (!request.page_token().empty());
  return all;
}

std::vector<v1::Shift> Rig::Shifts(bool include_unmet) {
  auto request = FromText<v1::ListShiftsRequest>("game: 'town' page_size: 3");
  request.set_include_unmet(include_unmet);
  std::vector<v1::Shift> shifts;
  do {
    const v1::ListShiftsResponse page = queries().ListShifts(request).value();
    shifts.insert(shifts.end(), page.shifts().begin(), page.shifts().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return shifts;
}

std::vector<std::string> Rig::Sql(const std::string& sql) const {
  if (OnPostgres()) return PostgresSql(url_, sql);
  sqlite3* db = nullptr;
  // A connection that may write folds the log into the file when it closes.
  const int mode = sql.starts_with("UPDATE") ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3_open_v2(path().c_str(), &db, mode, nullptr);
  std::vector<std::string> rows;
  const auto add = [](void* out, int, char** values, char**) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(*values != nullptr ? *values : "");
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(db, sql.c_str(), add, &rows, nullptr), SQLITE_OK) << sqlite3_errmsg(db);
  sqlite3_close(db);
  return rows;
}

size_t Rig::PlayersInMemory() { return engine_->Stats().players_in_memory; }

}  // namespace playvane
