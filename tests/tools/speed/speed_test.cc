#include "tools/speed/speed.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/harness/child_process.h"
#include "tools/speed/bench.h"
#include "tools/speed/overload.h"

namespace playvane::speed {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

SpeedOptions TinyRun() {
  return {.program = PlayvaneCommand({}).front(),
          .sizes = {.sessions = 128,
                    .session_actions = 120,
                    .warm_up_actions = 60,
                    .seconds = 0.1,
                    .redis_events = 1,
                    .stored_players = 1'024,
                    .cold_players = 200,
                    .connections = 3,
                    .lease_seconds = 1}};
}

TEST(SpeedTest, EveryWorkloadRunsAndCountsItsEvents) {
  const TempDir directory;
  SpeedOptions options = TinyRun();
  options.directory = directory.Path("");
  // Under root, PostgreSQL runs as another user.
  std::filesystem::permissions(options.directory, std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  const absl::StatusOr<lab::Report> report = RunSpeed(options);
  ASSERT_TRUE(report.ok()) << report.status();

  std::map<std::string, double> first_cell;
  for (const lab::Table& table : report->tables) {
    for (const lab::Row& row : table.rows) {
      ASSERT_EQ(row.cells.size(), table.columns.size());
      first_cell[row.labels[0]] = row.cells[0].value;
    }
  }
  EXPECT_EQ(first_cell["Redis"], 50 * 256);
  // 60 actions and 3 scenes of each session.
  EXPECT_EQ(first_cell["interleaved"], 128 * 63);
  EXPECT_EQ(first_cell["postgres"], 128 * 63);
  EXPECT_GT(first_cell["postgres: bytes of its write-ahead log per event"], 0);
  EXPECT_EQ(first_cell["deep"], 128 * 63);
  EXPECT_GE(first_cell["export"], 128 * 120);
  EXPECT_EQ(first_cell["runs"], 128 * 63);
  EXPECT_EQ(first_cell["interleaved: actions stored"], 128 * 120);
  EXPECT_EQ(first_cell["restart: sessions found to hold all that was acknowledged"], 128);
  // A scene and an action of each player.
  EXPECT_EQ(first_cell["connections: reconnecting"], 3 * 60 * 2);
  EXPECT_EQ(first_cell["cold"], 200 * 2);
  for (const char* row : {"short",
                          "single",
                          "empty RPC",
                          "json",
                          "ingest",
                          "ingest and FitProfile",
                          "baseline",
                          "sessions",
                          "database",
                          "types: 30",
                          "types: 64",
                          "connections",
                          "cold loads of other players",
                          "slow-sync: 8 in flight",
                          "online",
                          "forwarding: Decide, two servers",
                          "forwarding: decisions in a Step, two servers",
                          "secure",
                          "loop",
                          "loop: one player"}) {
    EXPECT_TRUE(first_cell.contains(row)) << row;
  }
  EXPECT_GE(first_cell["database: MB on disk before this workload"],
            10 * first_cell["database: MB on disk after the baseline"]);
  EXPECT_EQ(report->targets.size(), 26);
  EXPECT_THAT(report->notes, Contains(HasSubstr("quick run")));
  EXPECT_TRUE(std::filesystem::is_empty(options.directory));
}

TEST(SpeedTest, RequestsHaveTheStatedShape) {
  for (const size_t run : {1, 16}) {
    Crowd crowd({.sessions = 10'000});
    std::string bytes;
    ASSERT_EQ(crowd.Play({.run = run}).write(0, bytes), 256);
    v1::IngestRequest request;
    ASSERT_TRUE(request.ParseFromString(bytes));
    std::map<std::string, size_t> events;
    for (const v1::SessionEvents& entry : request.sessions()) {
      EXPECT_EQ(entry.player_id().size(), 36);
      EXPECT_EQ(entry.session_id().size(), 36);
      events[entry.player_id()] += entry.events_size();
    }
    EXPECT_EQ(events.size(), 256 / run);
    EXPECT_THAT(events, testing::Each(testing::Pair(testing::_, run)));
  }
}

TEST(SpeedTest, WrongAcknowledgementsFailTheRun) {
  const std::unique_ptr<Bench> bench = Bench::Start(TinyRun()).value();
  const CrowdOptions players = {.sessions = 10, .first_player = 1'000};
  Crowd crowd(players);
  ASSERT_TRUE(bench->Fill(crowd, 5).ok());
  Crowd resending(players);
  EXPECT_THAT(std::string(bench->Fill(resending, 5).message()), HasSubstr("duplicate"));

  const std::unique_ptr<Bench> forgetful = Bench::Start(TinyRun()).value();
  EXPECT_EQ(forgetful->Measure(crowd.Audit()).status().code(), absl::StatusCode::kDataLoss);
}

TEST(SpeedTest, OverloadKeepsEveryAcknowledgedEvent) {
  const absl::StatusOr<lab::Report> report =
      RunOverload(TinyRun(), {.seconds = 0.5, .sessions = 512});
  ASSERT_TRUE(report.ok()) << report.status();
  EXPECT_EQ(report->tables.at(0).rows.size(), 10);
  EXPECT_EQ(report->targets.back().measured, 512);
}

TEST(SpeedTest, SaysWhatToInstallWithoutRedis) {
  const ProcessResult result = ChildProcess({"env", "PATH=/nonexistent", TinyRun().program, "lab",
                                             "speed", "--only", "runs"})
                                   .Wait();
  EXPECT_NE(result.exit_code, 0);
  EXPECT_THAT(result.err, HasSubstr("Install the packages redis-server and redis-tools"));
}

TEST(SpeedTest, RefusesAnUnknownWorkload) {
  const ProcessResult result = RunPlayvane({"lab", "speed", "--only", "runs,warp"});
  EXPECT_NE(result.exit_code, 0);
  EXPECT_THAT(result.err, HasSubstr("warp"));
}

}  // namespace
}  // namespace playvane::speed
