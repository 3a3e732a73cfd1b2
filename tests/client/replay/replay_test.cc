#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "tests/client/sdk/sdk_stored_events.h"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Players who talk for 150 actions and then read for 50, in sessions of 20, newest row first.
std::string ShiftingLog(int players) {
  std::string text = "player_id,session_id,seq,action,location\n";
  for (int seq = 199; seq >= 0; --seq) {
    for (int player = 0; player < players; ++player) {
      absl::StrAppend(&text, "p", player, ",s", 9 - seq / 20, ",", seq, ",",
                      seq < 150 ? "talk" : "read", ",square\n");
    }
  }
  return text;
}

class ReplayTest : public testing::Test {
 protected:
  ProcessResult Replay(const std::string& log, const std::vector<std::string>& flags = {}) {
    std::vector<std::string> arguments = {
        "replay", files_.Write("log.csv", log), "--server", server_.grpc_address(), "--game", "g"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return RunPlayvane(arguments);
  }

  std::vector<v1::StoredEvent> Stored(const std::string& player, const std::string& session) {
    return StoredEvents(server_.grpc_address(), "g", player, session);
  }

  absl::StatusOr<v1::Game> Game() {
    v1::GetGameRequest request;
    request.set_game("g");
    v1::GetGameResponse response;
    const absl::Status status =
        OpsCaller(server_.grpc_address(), kPatience).Call("GetGame", request, response);
    if (!status.ok()) return status;
    return response.game();
  }

  TestServer server_{{.engine = {.background_fits = false}}};
  TempDir files_;
};

TEST_F(ReplayTest, AnExportKeepsItsContentAndRankTokens) {
  const std::string& address = server_.grpc_address();
  const std::string game =
      files_.Write("source.txtpb", R"(id: "source" action_types: ["talk", "read"]
      content { id: "will" types { key: "read" value: 1 } })");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  sdk::Client client({.server = address, .game = "source"});
  const sdk::Session session = client.StartSession("p", "s");
  client.TrackScene(
      session,
      {.available = {"talk"}, .content = {"will", "a \"new\", one"}, .rank_token = "token"});
  client.TrackAction(session, {.type = "read", .content = "will"});
  ASSERT_TRUE(client.Flush(kPatience));

  for (const std::string format : {"csv", "jsonl"}) {
    SCOPED_TRACE(format);
    const std::string path = files_.Path("export." + format);
    ASSERT_EQ(RunPlayvane({"export", "events", "--game", "source", "--format", format, "--out",
                           path, "--server", address})
                  .exit_code,
              0);
    const ProcessResult replayed =
        RunPlayvane({"replay", path, "--game", format, "--server", address});
    ASSERT_EQ(replayed.exit_code, 0) << replayed.err;
    const std::vector<v1::StoredEvent> stored = StoredEvents(address, format, "p", "s");
    ASSERT_EQ(stored.size(), 2);
    EXPECT_EQ(
        stored[0].event().ShortDebugString(),
        R"(scene { available: "talk" content: "will" content: "a \"new\", one" rank_token: "token" })");
    EXPECT_EQ(stored[1].event().ShortDebugString(), R"(action { type: "read" content: "will" })");
  }
}

TEST_F(ReplayTest, AnExportKeepsItsMetricsAndAnalyzeIgnoresThem) {
  const std::string& address = server_.grpc_address();
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--server", address});
    const ProcessResult result = RunPlayvane(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  };
  const std::vector<double> values = {0.1 + 0.2, 0, -1e15, 1e-300};
  for (const std::string game : {"paid", "free"}) {
    run({"game", "put",
         files_.Write("g.txtpb", "id: '" + game + "' action_types: ['talk', 'read']")});
    sdk::Client client({.server = address, .game = game});
    const sdk::Session session = client.StartSession("p", "s");
    for (size_t i = 0; i < 200; ++i) {
      if (game == "paid") client.TrackMetric(session, {"=a \"b\", c", values[i % values.size()]});
      client.TrackAction(session, {i < 150 ? "talk" : "read"});
    }
    if (game == "paid") client.TrackMetric(client.StartSession("buyer", "s"), {"revenue", 1, 7});
    ASSERT_TRUE(client.Flush(kPatience));
  }

  for (const std::string format : {"csv", "jsonl"}) {
    SCOPED_TRACE(format);
    const auto exported = [&](const char* game) {
      return files_.Write("export", run({"export", "events", "--game", game, "--format", format}));
    };
    run({"replay", exported("paid"), "--game", format});
    const std::vector<v1::StoredEvent> stored = StoredEvents(address, format, "p", "s");
    ASSERT_EQ(stored.size(), 400);
    for (size_t i = 0; i < values.size(); ++i) {
      EXPECT_EQ(stored[2 * i].event().metric().name(), "=a \"b\", c");
      EXPECT_EQ(stored[2 * i].event().metric().value(), values[i]);
    }
    EXPECT_EQ(StoredEvents(address, format, "buyer", "s").at(0).event().play_time_ms(), 7);

    const auto analyzed = [&](const char* game) {
      const ProcessResult result = RunPlayvane({"analyze", exported(game), "--json"});
      EXPECT_EQ(result.exit_code, 0) << result.err;
      nlohmann::json analysis = nlohmann::json::parse(result.out);
      // It names a line of the file, where metrics take up lines too.
      EXPECT_EQ(analysis.at("shifts").at(0).erase("row"), 1);
      return analysis;
    };
    EXPECT_EQ(analyzed("paid"), analyzed("free"));
  }
}

TEST_F(ReplayTest, StoresEachRowOnceAndFindsShiftsAcrossSessions) {
  // More rows than one flush takes, and more shifts than the report shows.
  const std::string log = ShiftingLog(350);
  const ProcessResult first = Replay(log);
  EXPECT_EQ(first.exit_code, 0) << first.err;
  EXPECT_THAT(first.out, AllOf(HasSubstr("70000 rows, 350 players, 3500 sessions, 2 action types"),
                               HasSubstr("g, defined from the log"),
                               HasSubstr("70000 accepted, 0 duplicates, 0 rejected"),
                               HasSubstr("350 in 350 players"), HasSubstr("p0 at action 1"),
                               HasSubstr("): talk -> read"), HasSubstr("and 340 more")));
  const std::vector<v1::StoredEvent> stored = Stored("p349", "s2");
  ASSERT_EQ(stored.size(), 20);
  EXPECT_EQ(stored[9].event().ShortDebugString(), R"(action { type: "talk" location: "square" })");
  EXPECT_EQ(stored[10].event().action().type(), "read");

  const ProcessResult second = Replay(log);
  EXPECT_EQ(second.exit_code, 0) << second.err;
  EXPECT_THAT(second.out, HasSubstr("0 accepted, 70000 duplicates, 0 rejected"));
  EXPECT_THAT(second.out, testing::EndsWith(first.out.substr(first.out.find("Shifts:"))));
}

TEST_F(ReplayTest, JsonListsEveryPageOfShifts) {
  const ProcessResult result = Replay(ShiftingLog(1001), {"--json"});
  google::protobuf::Struct report;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(result.out, &report).ok()) << result.err;
  EXPECT_EQ(report.fields().at("accepted").number_value(), 200'200);
  const auto& shifts = report.fields().at("shifts").list_value().values();
  ASSERT_EQ(shifts.size(), 1001);
  const auto& shift = shifts[0].struct_value().fields();
  EXPECT_EQ(shift.at("playerId").string_value(), "p0");
  const int index = static_cast<int>(shift.at("actionIndex").number_value());
  EXPECT_GE(index, 150);
  EXPECT_EQ(shift.at("sessionId").string_value(), absl::StrCat("s", 9 - index / 20));
  EXPECT_EQ(shift.at("seq").number_value(), index % 20 + 1);
}

TEST_F(ReplayTest, ASecondRunFinishesOneThatWasCutShort) {
  const std::string log = ShiftingLog(1000);
  ChildProcess first(PlayvaneCommand({"replay", files_.Write("first.csv", log), "--server",
                                      server_.grpc_address(), "--game", "g", "--timeout", "1"}));
  while (!Game().ok()) ASSERT_TRUE(first.Running()) << first.err();
  server_.Stop();
  // Where the stop falls is up to the scheduler.
  const ProcessResult cut = first.Wait();
  if (cut.exit_code != 0) {
    EXPECT_THAT(cut.err, testing::AnyOf(HasSubstr("again to finish"), HasSubstr("cannot reach")));
  }

  server_.Start();
  const ProcessResult second = Replay(log);
  EXPECT_EQ(second.exit_code, 0) << second.err;
  EXPECT_THAT(second.out, HasSubstr("1000 in 1000 players"));
  EXPECT_THAT(Replay(log).out, HasSubstr("0 accepted, 200000 duplicates, 0 rejected"));
}

TEST_F(ReplayTest, ALogThatGrewAddsOnlyItsNewRows) {
  const std::string log = "user,event,time\np,talk,2024-01-31 18:05\n";
  Replay(log);
  EXPECT_THAT(Replay(log + "p,sing,2024-01-31 18:06\n").out,
              AllOf(HasSubstr("1 accepted, 1 duplicate,"), HasSubstr("already defined"),
                    HasSubstr("count as neutral: \"sing\"")));
  EXPECT_THAT(Outline(Stored("p", "log")), ElementsAre("talk", "sing"));
  EXPECT_EQ(Stored("p", "log")[0].event().client_time_ms(), 1706724300000);
  EXPECT_EQ(Stored("p", "log")[1].event().play_time_ms(), 60'000);
  EXPECT_THAT(Game()->action_types(), ElementsAre("talk"));
}

TEST_F(ReplayTest, CanLeaveOutPlayTime) {
  Replay("user,event,time\np,talk,2024-01-31 18:05\n", {"--no-play-time"});
  EXPECT_FALSE(Stored("p", "log").at(0).event().has_play_time_ms());
}

TEST_F(ReplayTest, AnotherLogUnderTheSameIdsFailsUntilItHasAPrefix) {
  Replay("user,event\np,talk\n");
  const ProcessResult conflict = Replay("user,event\np,read\n");
  EXPECT_EQ(conflict.exit_code, 1);
  EXPECT_THAT(conflict.out, AllOf(HasSubstr("1 rejected"), HasSubstr("of player \"p\"")));
  EXPECT_THAT(conflict.err, HasSubstr("--session-prefix"));
  EXPECT_EQ(Replay("user,event\np,read\n", {"--session-prefix", "day2-"}).exit_code, 0);
  EXPECT_THAT(Outline(Stored("p", "log")), ElementsAre("talk"));
  EXPECT_THAT(Outline(Stored("p", "day2-log")), ElementsAre("read"));
}

TEST_F(ReplayTest, DefinesTheMostUsedTypesAndStoresTheRest) {
  std::string log = "user,event\np,a-rare\x1b[2J\n";
  for (int i = 0; i < 128; ++i) absl::StrAppend(&log, "p,t", i / 2, "\n");
  const ProcessResult result = Replay(log);
  EXPECT_THAT(result.out, AllOf(HasSubstr("129 accepted"), HasSubstr("the 64 most used types"),
                                HasSubstr("a-rare"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(Game()->action_types_size(), 64);
  EXPECT_EQ(Game()->distractions_size(), 64);
}

TEST_F(ReplayTest, SendsScenesAndAppliesTheTypeFlags) {
  const std::string log =
      "user,event,zone,available\np,hit,x,hit|move\np,move,x,move|hit\np,ping,x,\np,kick,y,kick\n";
  const std::vector<std::string> flags = {"--merge", "fight=hit,kick", "--ignore",
                                          "ping",    "--neutral",      "MOVE"};
  EXPECT_THAT(Replay(log, flags).out, HasSubstr("5 accepted"));
  const std::vector<v1::StoredEvent> stored = Stored("p", "log");
  ASSERT_EQ(stored.size(), 5);
  EXPECT_EQ(stored[0].event().ShortDebugString(),
            R"(scene { location: "x" available: "fight" available: "move" })");
  EXPECT_EQ(stored[3].event().scene().location(), "y");
  EXPECT_THAT(Game()->neutral_types(), ElementsAre("move"));
  EXPECT_THAT(Replay(log, {"--neutral", "hit"}).err, HasSubstr("already defined"));
  EXPECT_THAT(Replay(log, {"--players", "7"}).out, HasSubstr("holds 56 of 56"));
}

TEST_F(ReplayTest, ABadRowStopsEverythingBeforeItIsSent) {
  const ProcessResult result = Replay("user,event\np,talk\np,\n");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err,
              HasSubstr("log.csv: 1 bad row, so nothing was sent\n  line 3: the action"));
  EXPECT_TRUE(absl::IsNotFound(Game().status()));
}

TEST_F(ReplayTest, SaysWhenTheServerIsUnreachable) {
  server_.Stop();
  const ProcessResult result = Replay("user,event\np,talk\n");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("cannot reach a server at " + server_.grpc_address()));
}

}  // namespace
}  // namespace playvane
