#include "client/replay/load/load.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <sstream>
#include <thread>

#include "client/replay/latency_histogram.h"
#include "client/replay/log_traffic.h"
#include "client/replay/schedule.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/client/sdk/lossy_proxy.h"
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

// Ann's two sessions overlap, and Bob's clock steps back. With the ends, they have 5 and 3 events.
constexpr char kTwoPlayers[] =
    "player,session,seq,action,time\n"
    "ann,a,1,talk,1700000000\n"
    "ann,b,2,read,1700000004\n"
    "ann,a,3,look,1700000010\n"
    "bob,c,1,talk,1700000006\n"
    "bob,c,2,talk,1700000002\n";

ActionLog TwoPlayers() {
  std::istringstream text(kTwoPlayers);
  return ReadActionLog(text, {}).value();
}

TEST(LatencyHistogramTest, PercentilesAreNeverLowAndWithinOnePercent) {
  std::mt19937_64 random(1);
  for (const size_t count : {1, 2, 1000, 10'000}) {
    LatencyHistogram histogram;
    std::vector<int64_t> values(count);
    for (int64_t& value : values) {
      const uint64_t shift = 1 + random() % 63;
      value = static_cast<int64_t>(random() >> shift);
      histogram.Record(std::chrono::nanoseconds(value));
    }
    std::ranges::sort(values);
    for (size_t thousandths = 1; thousandths <= 1000; ++thousandths) {
      const int64_t exact = values[(count * thousandths + 999) / 1000 - 1];
      const int64_t given = histogram.Percentile(thousandths / 10.0).count();
      ASSERT_GE(given, exact);
      ASSERT_LE(given - exact, exact / 128);
    }
    EXPECT_EQ(histogram.Percentile(100).count(), values.back());
  }
}

// "SEAT@DUE" for the first `count` events, which go to a transport that never answers.
std::vector<std::string> PlannedEvents(const Cast& cast, SendPace pace, size_t count) {
  struct Silence final : sdk::Transport {
    void Call(std::string_view, std::string, std::chrono::milliseconds,
              std::function<void(sdk::Reply)>) override {}
  };
  sdk::Client client({.shutdown_timeout = {}}, std::make_unique<Silence>());
  const ActionLog log = TwoPlayers();
  LogTraffic traffic(log, cast);
  Schedule schedule(traffic, pace);
  std::vector<std::string> events;
  while (schedule.ready() && events.size() < count) {
    const double due = schedule.NextDue().count();
    const size_t seat = schedule.Take();
    events.push_back(absl::StrCat(seat, "@", due));
    if (!traffic.Play(seat, client, 0).finished) schedule.Return(seat);
  }
  return events;
}

TEST(ScheduleTest, ARateSpacesEventsEvenlyWhileSeatsTakeTurns) {
  EXPECT_THAT(PlannedEvents({.seats = 2}, {.kind = SendPace::Kind::kRate, .rate = 4}, 99),
              ElementsAre("0@0", "1@0.25", "0@0.5", "1@0.75", "0@1"));
}

TEST(ScheduleTest, TheLogsPaceFollowsItsTimesAndRepeats) {
  EXPECT_THAT(
      PlannedEvents({.seats = 2, .repeats = true}, {.kind = SendPace::Kind::kLog, .speed = 2}, 7),
      ElementsAre("0@0", "0@2", "1@3", "1@3", "0@5", "0@5.5", "0@7.5"));
  EXPECT_THAT(PlannedEvents({.seats = 3}, {.kind = SendPace::Kind::kLog}, 2),
              ElementsAre("0@0", testing::StartsWith("2@0.618")));
}

class LoadTest : public testing::Test {
 protected:
  std::vector<std::string> Command(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"replay", "--server", address_, "--game", "g"});
    return PlayvaneCommand(flags);
  }

  ProcessResult Run(const std::vector<std::string>& flags) {
    return ChildProcess(Command(flags)).Wait();
  }

  nlohmann::json Report(std::vector<std::string> flags) {
    flags.emplace_back("--json");
    const ProcessResult result = Run(flags);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    EXPECT_EQ(result.err, "");
    return nlohmann::json::parse(result.out);
  }

  std::vector<v1::StoredEvent> Stored(const nlohmann::json& report, int player,
                                      const std::string& session) {
    return StoredEvents(server_.grpc_address(), "g",
                        absl::StrCat(report["playerPrefix"].get<std::string>(), player), session);
  }

  void AwaitEvents(ChildProcess& run) {
    OpsCaller ops(address_, kPatience);
    v1::ListSessionsRequest request;
    request.set_game("g");
    v1::ListSessionsResponse page;
    while (!ops.Call("ListSessions", request, page).ok() || page.sessions().empty()) {
      ASSERT_TRUE(run.Running()) << run.err();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  TestServer server_{{.engine = {.background_fits = false}}};
  std::string address_ = server_.grpc_address();
  TempDir files_;
  const std::string log_ = files_.Write("log.csv", kTwoPlayers);
};

TEST_F(LoadTest, MultipliesALogAndEveryRunIsNewLoad) {
  for (const char* batch : {"1", "1000"}) {
    const nlohmann::json report = Report(
        {log_, "--players", "101", "--batch", batch, "--connections", "6", "--decide-share", "1"});
    EXPECT_EQ(report["accepted"], 51 * 5 + 50 * 3);
    EXPECT_EQ(report["duplicates"], 0);
    EXPECT_EQ(report["inFlight"], 6);
    EXPECT_EQ(report["acknowledgementMs"]["count"], report["accepted"]);
    EXPECT_EQ(report["decisionMs"]["count"], 51 * 3 + 50 * 2);
    EXPECT_EQ(report["check"]["storedEvents"], report["accepted"]);
    EXPECT_EQ(report["check"]["players"], 101);
    EXPECT_EQ(report["check"]["sessions"], 152);
    EXPECT_THAT(Outline(Stored(report, 100, "a")), ElementsAre("talk", "look", "end"));
  }
}

TEST_F(LoadTest, TheCheckCountsTheActionsOfTheHoldout) {
  const std::string game = files_.Write(
      "g.txtpb", "id: 'g' action_types: ['talk', 'read', 'look'] rollout { holdout: 1 }");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address_}).exit_code, 0);
  EXPECT_EQ(Report({log_, "--players", "4"})["passed"], true);
}

TEST_F(LoadTest, ADurationRepeatsTheLogAndTheCheckFollowsAnyCut) {
  const ActionLog log = TwoPlayers();
  for (int events = 1; events <= 17; ++events) {
    const LoadOptions load{.drive = {.pace = {.kind = SendPace::Kind::kRate, .rate = 1e6},
                                     .duration = Seconds((events - 0.5) / 1e6)}};
    const LoadResult result = RunLoad(&log, {.server = address_, .game = "g"}, load).value();
    EXPECT_THAT(result.failures, testing::IsEmpty());
    if (result.sent.overran) continue;
    EXPECT_EQ(result.check.value().stored_events, events);
  }
}

TEST_F(LoadTest, LatencyCountsFromTheScheduleAndNotFromTheSend) {
  // With room for one event, each waits for all before it. A tester that counted from the send
  // would see one round trip. Here the last event was due at the start, and ends the run.
  const ActionLog log = TwoPlayers();
  const LoadOptions load{
      .players = 20, .drive = {.pace = {.kind = SendPace::Kind::kRate, .rate = 1e15}, .window = 1}};
  const DriveResult sent = RunLoad(&log, {.server = address_, .game = "g"}, load).value().sent;
  EXPECT_EQ(sent.acknowledgements.count(), 80);
  EXPECT_EQ(Seconds(sent.acknowledgements.max()), sent.elapsed);
}

TEST_F(LoadTest, PlaysALogAtItsOwnPace) {
  EXPECT_THAT(Run({log_, "--pace", "log", "--speed", "1000", "--players", "4"}).out,
              AllOf(HasSubstr("1000 times the log's pace"), HasSubstr("p99.9"),
                    HasSubstr("passed. The server holds 16 of 16")));
}

TEST_F(LoadTest, BotsShiftAndReportWhatWasPlaced) {
  constexpr int kBots = 12;
  const nlohmann::json report = Report({"--bots", "--players", absl::StrCat(kBots)});
  EXPECT_EQ(report["check"]["storedEvents"], report["accepted"]);
  int actions = 0, placed = 0, used = 0;
  for (int bot = 0; bot < kBots; ++bot) {
    for (int session = 1; actions < 1000 * (bot + 1); ++session) {
      const std::vector<v1::StoredEvent> events = Stored(report, bot, absl::StrCat("s", session));
      ASSERT_FALSE(events.empty());
      EXPECT_TRUE(events.front().event().has_scene());
      EXPECT_TRUE(events.back().event().has_end());
      for (const v1::StoredEvent& stored : events) {
        actions += stored.event().has_action();
        placed += stored.event().scene().placed_size();
        used += !stored.event().action().distraction().empty();
      }
    }
  }
  EXPECT_EQ(actions, 1000 * kBots);
  EXPECT_EQ(report["placements"], placed);
  EXPECT_GT(used, 0);
  EXPECT_TRUE(Report({"--bots", "--players", "2", "--decide-share", "0"})["decisionMs"].is_null());
}

TEST_F(LoadTest, NamesEachThresholdThatIsMissed) {
  const ProcessResult missed = Run({log_, "--decide-share", "1", "--max-p99", "0",
                                    "--max-decide-p99", "0", "--min-rate", "1e9"});
  EXPECT_EQ(missed.exit_code, 1);
  EXPECT_THAT(missed.out, HasSubstr("Check:    passed"));
  EXPECT_THAT(missed.err,
              AllOf(HasSubstr("above --max-p99 0"), HasSubstr("above --max-decide-p99 0"),
                    HasSubstr("below --min-rate 1000000000")));
  EXPECT_EQ(Report({log_, "--decide-share", "1", "--max-p99", "1e9", "--max-decide-p99", "1e9",
                    "--min-rate", "0"})["passed"],
            true);
}

TEST_F(LoadTest, TheCheckCatchesEventsThatWereAcknowledgedAndLost) {
  // Ann's session "a" has three events. Only a loss before the last can show while sending.
  for (const uint64_t lost : {0, 1, 2, 3}) {
    const LossyProxy proxy(server_.grpc_address(), [lost](const v1::SessionEvents& entry) {
      return entry.session_id() == "a" && entry.first_seq() == lost;
    });
    address_ = proxy.address();
    const ProcessResult result = Run({log_, "--batch", "1"});
    EXPECT_EQ(result.exit_code, lost == 0 ? 0 : 1) << result.err;
    if (lost == 0) continue;
    EXPECT_THAT(result.out, AllOf(HasSubstr("FAILED"), HasSubstr("holds 7 of 8 acknowledged")));
    EXPECT_THAT(result.err,
                AllOf(HasSubstr("session \"a\" of"), HasSubstr("holds 2 events, not 3")));
  }
}

TEST_F(LoadTest, TheCheckCatchesAPlayerWhoIsMissingAltogether) {
  const LossyProxy proxy(server_.grpc_address(),
                         [](const v1::SessionEvents& entry) { return entry.session_id() == "c"; });
  address_ = proxy.address();
  const ProcessResult result = Run({log_, "--load"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("holds 0 events, not 3"), HasSubstr("has 0 actions, not 2")));
}

TEST_F(LoadTest, RejectedEventsFailTheRun) {
  const ProcessResult result = Run({log_, "--load", "--session-prefix", std::string(300, 'x')});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("8 events did not get stored"));
}

TEST_F(LoadTest, AnInterruptedRunStillChecksAndReports) {
  ChildProcess run(Command({"--bots", "--players", "20", "--rate", "500", "--duration", "120"}));
  AwaitEvents(run);
  run.Signal(SIGINT);
  const ProcessResult result = run.Wait();
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("Check:    passed"), HasSubstr("was interrupted"),
                                Not(HasSubstr("holds 0 of"))));
}

TEST_F(LoadTest, AServerThatGoesAwayFailsTheRunWhichStillReports) {
  ChildProcess run(Command({"--bots", "--rate", "500", "--duration", "120", "--timeout", "1"}));
  AwaitEvents(run);
  server_.Stop();
  const ProcessResult result = run.Wait();
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("Check:    not made"));
  EXPECT_THAT(result.err, HasSubstr("stopped acknowledging"));
}

TEST_F(LoadTest, RefusesFlagsThatMakeNoSense) {
  const std::string timeless = files_.Write("timeless.csv", "user,event\np,talk\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "name a log to replay, or give --bots"},
      {{log_, "--bots"}, "excludes"},
      {{timeless, "--pace", "log"}, "this one has none"},
      {{"--bots", "--pace", "log"}, "bots have none"},
      {{log_, "--pace", "log", "--rate", "5"}, "excludes"},
      {{log_, "--speed", "2"}, "--speed needs --pace log"},
      {{log_, "--max-decide-p99", "5"}, "--decide-share"},
      {{log_, "--max-p99", "nan"}, "must be a number"},
      {{log_, "--rate", "0"}, "must be a number"},
      {{log_, "--players", "1000001"}, "from 1 to 1000000"}};
  for (const auto& [flags, message] : cases) {
    const ProcessResult result = Run(flags);
    EXPECT_NE(result.exit_code, 0) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace playvane
