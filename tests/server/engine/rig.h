// An engine on a real database, with a clock that tests move and a disk that they can break. The
// database is SQLite, or PostgreSQL if the environment sets PLAYVANE_TEST_POSTGRES.
#pragma once

#include <google/protobuf/text_format.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/try.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/cluster/mover.h"
#include "server/engine/engine.h"
#include "server/ops/queries.h"
#include "storage/sqlite/store.h"
#include "tests/server/engine/disk.h"

namespace playvane {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// Hands `start` a Reply, and returns what that will be given.
template <typename Response, typename Start>
std::future<absl::StatusOr<Response>> Call(Start start) {
  auto promise = std::make_shared<std::promise<absl::StatusOr<Response>>>();
  auto future = promise->get_future();
  start([promise](absl::StatusOr<Response> response) { promise->set_value(std::move(response)); });
  return future;
}

v1::Event ActionEvent(const std::string& type, const std::string& distraction = "");
v1::Event SceneEvent(const std::string& location, const std::vector<std::string>& available,
                     const std::vector<std::string>& placed = {});
v1::Event EndEvent();
std::vector<v1::Event> Actions(const std::string& type, int count);
v1::SessionEvents Entry(const std::string& player, const std::string& session, uint64_t first_seq,
                        const std::vector<v1::Event>& events);

// Four action types and two distractions of each, in the game "town".
v1::Game TownGame();

bool OnPostgres();
// A new, empty database of the one PostgreSQL that the tests of a process share.
std::string NewPostgresDatabase();

#define SQLITE_ONLY() \
  if (OnPostgres()) GTEST_SKIP() << "this is about SQLite's files"

class Rig {
 public:
  explicit Rig(EngineOptions options = {}, const v1::Game& game = TownGame(),
               uint32_t partitions = 4);
  ~Rig();

  // Stops cleanly and starts again.
  void Restart();
  // Starts again without a final checkpoint.
  void Crash();
  void Stop();
  void Start();
  // Waits until the engine takes writes for every partition.
  void AwaitService();

  absl::StatusOr<uint32_t> Put(const v1::Game& game,
                               const std::optional<v1::Profile>& profile = {});
  absl::StatusOr<v1::FitProfileResponse> Fit(const std::string& game = "town");
  std::future<absl::StatusOr<std::string>> StartIngest(std::string bytes);
  absl::StatusOr<v1::IngestResponse> Ingest(const std::vector<v1::SessionEvents>& entries,
                                            const std::string& game = "town");
  v1::SessionAck Send(const v1::SessionEvents& entry);
  absl::StatusOr<v1::GetPlayerResponse> Player(const std::string& player);
  v1::DecideResponse Decide(const std::string& player, const std::vector<std::string>& available);
  v1::DecideResponse Decide(const v1::DecideRequest& request);
  // With its profile.
  v1::GetGameResponse Game();
  // With all of its events.
  v1::GetSessionResponse Session(const std::string& player, const std::string& session);
  std::vector<v1::Shift> Shifts(bool include_unmet = false);
  // The first column of each row.
  std::vector<std::string> Sql(const std::string& sql) const;
  size_t PlayersInMemory();

  void Advance(absl::Duration time) { now_ms_ += absl::ToInt64Milliseconds(time); }
  Engine& engine() { return *engine_; }
  Store& store() { return *store_; }
  Queries queries() { return {*engine_, *store_}; }
  absl::StatusOr<v1::ExportResponse> Export(const v1::ExportRequest& request) {
    PV_ASSIGN(const std::string bytes, queries().Export(request));
    v1::ExportResponse page;
    EXPECT_TRUE(page.ParseFromString(bytes));
    return page;
  }
  Disk& disk() { return *disk_; }
  // The bytes of the database's files or, on PostgreSQL, of its live rows.
  std::string StoredBytes() const;
  std::string path() const { return folder_ / "playvane.db"; }

 private:
  std::filesystem::path folder_;
  EngineOptions options_;
  uint32_t partitions_;
  std::atomic<int64_t> now_ms_ = 1'800'000'000'000;
  std::string url_;  // Empty for SQLite.
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Engine> engine_;
  std::optional<Membership> membership_;
  std::optional<Mover> mover_;
};

// Polls until `condition` holds. CTest's time limit ends a wait that never does.
void WaitUntil(const std::function<bool()>& condition);

}  // namespace playvane
