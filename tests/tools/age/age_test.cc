#include "tools/age/age.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"
#include "tests/harness/child_process.h"
#include "tests/tools/lab/lab_json.h"

namespace playvane::age {
namespace {

using ::testing::HasSubstr;

std::set<std::string> EveryRpc() {
  std::set<std::string> names;
  for (const auto* file :
       {v1::IngestRequest::descriptor()->file(), v1::PutGameRequest::descriptor()->file()}) {
    for (int i = 0; i < file->service(0)->method_count(); ++i) {
      names.insert(file->service(0)->method(i)->name());
    }
  }
  return names;
}

class AgeTest : public testing::TestWithParam<std::string> {};

TEST_P(AgeTest, TimesEveryRpcOnBothGamesAndCountsItsRows) {
  const nlohmann::json report =
      LabJson({"age", "--scale", "0.0003", "--rounds", "2", "--store", GetParam()});
  // Any failed call would have a note.
  EXPECT_THAT(report["notes"].get<std::vector<std::string>>(),
              testing::ElementsAre(HasSubstr("The scale is")));
  ASSERT_EQ(report["tables"].size(), 4);
  const nlohmann::json& games = report["tables"][0];
  EXPECT_EQ(Figure(games, 1, "Sessions") - Figure(games, 0, "Sessions"), 820 - 480);
  EXPECT_GT(Figure(games, 1, "Bytes a fit"), 0);

  const nlohmann::json& calls = report["tables"][1];
  std::set<std::string> timed;
  std::map<std::string, double> rows;
  for (size_t i = 0; i < calls["rows"].size(); ++i) {
    const nlohmann::json& labels = calls["rows"][i]["labels"];
    const std::string rpc = labels["RPC"];
    const std::string name = rpc + ", " + labels["Case"].get<std::string>();
    timed.insert(rpc);
    rows[name] = Figure(calls, i, "Aged rows");
    if (rpc.starts_with("List") && !name.ends_with("each row read")) {
      EXPECT_EQ(Figure(calls, i, "Young rows"), rows[name]) << name;
    }
  }
  EXPECT_EQ(timed, EveryRpc());
  const nlohmann::json& spans = report["tables"][3];
  EXPECT_EQ(Figure(spans, 0, "Week days"), 7);
  EXPECT_EQ(Figure(spans, 0, "Year days"), 14);
  EXPECT_EQ(report["targets"].size(), calls["rows"].size() + spans["rows"].size());
  for (const char* full_page :
       {"ListSessions, a label of the oldest, a later page", "ListSessions, a label after the junk",
        "ListSessions, expired", "ListPlayers, a favourite of the oldest", "ListShifts, confirmed",
        "ListStories, many sessions, a later page", "ListRevisions, all, a later page",
        "GetSession, many events, a later page"}) {
    EXPECT_EQ(rows[full_page], 100) << full_page;
  }
  // Ten sessions, of five events each.
  EXPECT_EQ(rows["ExportPlayer, an ordinary player"], 60);
  EXPECT_EQ(rows["DeletePlayer, an ordinary player"], 60);
  // Three steps of one event of 200 players, who each enter one scene.
  EXPECT_EQ(Figure(report["tables"][2], 0, "Actions"), 200 * (3 - 1));
}

INSTANTIATE_TEST_SUITE_P(Stores, AgeTest, testing::Values("sqlite", "postgres"),
                         [](const auto& store) { return store.param; });

TEST(AgeOnlyTest, TimesTheRpcsAskedForAndWhatTheyNeed) {
  const absl::StatusOr<lab::Report> report = RunAge({.program = PlayvaneCommand({}).front(),
                                                     .stores = {"sqlite"},
                                                     .only = {"GetTimeline", "RevokeKey"},
                                                     .scale = 0.0003,
                                                     .rounds = 1});
  ASSERT_TRUE(report.ok()) << report.status();
  EXPECT_THAT(report->notes, testing::ElementsAre(HasSubstr("The scale is")));
  std::set<std::string> timed;
  for (const lab::Row& row : report->tables.back().rows) timed.insert(row.labels[0]);
  EXPECT_THAT(timed, testing::ElementsAre("CreateKey", "GetTimeline", "RevokeKey"));
  EXPECT_EQ(RunAge({.only = {"Warp"}}).status().message(), "there is no RPC called Warp");
}

TEST(AgeCommandTest, AServerThatRefusesCallsMissesItsTargets) {
  // The server is given another key than the one that the benchmark holds.
  const TempDir files;
  const std::string program = files.Write(
      "serve", "#!/bin/sh\nexec " + PlayvaneCommand({}).front() +
                   " serve --grpc 127.0.0.1:0 --http 127.0.0.1:0" + " --db " + files.Path("$$.db") +
                   " --admin-key-file " + files.Write("key", std::string(32, 'k')) + "\n");
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  const nlohmann::json report = LabJson({"age", "--store", "sqlite", "--program", program});
  ASSERT_EQ(report["targets"].size(), 3);
  for (const nlohmann::json& target : report["targets"]) EXPECT_EQ(target["met"], false);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("playing the games failed: PutGame failed"));
}

}  // namespace
}  // namespace playvane::age
