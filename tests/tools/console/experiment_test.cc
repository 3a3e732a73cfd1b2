// `game summary`, `player`, `link` and `privacy export`, against a server whose clock the test
// moves.
#include <atomic>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/replay/ops_caller.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/json_util.h"
#include "playvane/v1/ops_service.pb.h"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class ExperimentConsoleTest : public testing::Test {
 protected:
  static constexpr int kPlayers = 400;

  void Define(const std::string& rollout) {
    Out({"game", "put",
         files_.Write("game", "id: 'g' action_types: ['talk', 'read'] rollout {" + rollout + "}")});
  }

  ProcessResult Try(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--server", server_.grpc_address()});
    return RunPlayvane(arguments);
  }

  std::string Out(const std::vector<std::string>& arguments) {
    const ProcessResult result = Try(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  }

  std::string Summary(std::vector<std::string> flags = {}) {
    // A summary reads checkpoints, and a clean stop writes one.
    server_.Stop();
    server_.Start();
    flags.insert(flags.begin(), {"game", "summary"});
    return Out(flags);
  }

  // Sends events in Protobuf text, and returns whether the player is held out.
  bool Send(const std::string& player, const std::string& session, const std::string& events,
            uint64_t first_seq = 1) {
    v1::IngestRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        absl::StrFormat("game: 'g' sessions { player_id: '%s' session_id: '%s' first_seq: %d %s }",
                        player, session, first_seq, events),
        &request));
    v1::IngestResponse response;
    OpsCaller ops(server_.grpc_address(), std::chrono::seconds(60));
    EXPECT_EQ(ops.Finish(ops.Start("GameService", "Ingest", request), response), absl::OkStatus());
    return response.sessions_size() == 1 && response.sessions(0).holdout();
  }

  static std::string Actions(const std::string& type, int count) {
    std::string events;
    for (int i = 0; i < count; ++i) {
      absl::StrAppendFormat(&events, "events { action { type: '%s' } play_time_ms: %d }", type,
                            6000 * i);
    }
    return events;
  }

  static std::string Metric(const char* name, double value) {
    return absl::StrFormat("events { metric { name: '%s' value: %f } }", name, value);
  }

  // Everyone plays for a minute. Treated players spend 2 more and die 2 less, and p0 buys a hoard
  // of gems.
  void PlayCrowd() {
    for (int i = 0; i < kPlayers; ++i) {
      const std::string player = absl::StrCat("p", i);
      const bool held_out = Send(player, "s",
                                 absl::StrCat("events { start { labels { key: 'build' value: '",
                                              i % 4, "' } } }", Actions("talk", 11)));
      Send(player, "s",
           Metric("revenue", i % 3 + (held_out ? 1 : 3)) +
               Metric("deaths", i % 3 + (held_out ? 3 : 1)) +
               Metric("gems", i == 0 ? 100000 : i % 5),
           /*first_seq=*/13);
    }
  }

  void PassDays(int days) { now_s_ += int64_t{days} * 24 * 3600; }

  std::atomic<int64_t> now_s_ =
      absl::ToUnixSeconds(absl::FromCivil(absl::CivilHour(2026, 5, 1, 12), absl::UTCTimeZone()));
  // Sessions would otherwise be expiring, between two summaries, after days have passed.
  TestServer server_{{.engine = {.idle_timeout = absl::InfiniteDuration(),
                                 .background_fits = false,
                                 .clock = [this] { return absl::FromUnixSeconds(now_s_); }}}};
  TempDir files_;
};

TEST_F(ExperimentConsoleTest, GivesEachMeasureAVerdictAndKeepsPastExperiments) {
  Define("holdout: 0.5");
  PlayCrowd();
  PassDays(2);
  const std::string running = Summary({"--effect", "2%"});
  EXPECT_THAT(
      running,
      HasSubstr("Experiment 1, running since 2026-05-01T12:00:00Z, active, with 50% held out"));
  EXPECT_THAT(running, ContainsRegex("Play time +400 +1.00 min +1.00 min .* no effect shown yet"));
  EXPECT_THAT(running, ContainsRegex("Back on day 1 +400 +0[.0]*% "));
  EXPECT_THAT(running, ContainsRegex("Back on day 7 +0 [- ]+ too early"));
  EXPECT_THAT(running, ContainsRegex("revenue +400 [^\n]* higher +with [0-9]+ players"));
  EXPECT_THAT(running, ContainsRegex("deaths +400 [^\n]* lower "));
  EXPECT_THAT(running, ContainsRegex("gems without the 1 player with [0-9]+ or more: "));
  EXPECT_THAT(running, AllOf(HasSubstr("2% WOULD SHOW"), Not(HasSubstr("Warning")),
                             Not(HasSubstr("To start a comparison"))));
  EXPECT_EQ(Summary({"--effect", "0.02"}), running);
  EXPECT_THAT(Summary({"--label", "build=1"}), ContainsRegex("revenue +100 [^\n]* higher"));

  Define("");
  Send("p0", "later", Actions("talk", 21));
  EXPECT_THAT(Summary(),
              AllOf(HasSubstr("Experiment 1, from 2026-05-01T12:00:00Z to 2026-05-03T12:00:00Z"),
                    ContainsRegex("revenue +400 [^\n]* higher +with [0-9]+ players"),
                    Not(HasSubstr("shown yet")), HasSubstr("To start a comparison"),
                    ContainsRegex("2 +2026-05-03T12:00:00Z +running +active +0%")));
  EXPECT_THAT(Summary({"--experiment", "2"}),
              AllOf(HasSubstr("with no holdout"), ContainsRegex("Play time +1 "),
                    Not(HasSubstr("VERDICT"))));
  EXPECT_THAT(Try({"game", "summary", "--experiment", "9"}).err, HasSubstr("experiment"));
  for (const char* effect : {"5", "0", "-1%", "nan", "", "big"}) {
    EXPECT_THAT(Try({"game", "summary", "--effect", effect}).err, HasSubstr("such as 5% or 0.05"))
        << effect;
  }
}

TEST_F(ExperimentConsoleTest, WarnsWhenOnlyOneGroupComesBack) {
  Define("holdout: 0.5");
  std::vector<std::string> treated;
  for (int i = 0; i < kPlayers; ++i) {
    const std::string player = absl::StrCat("p", i);
    if (!Send(player, "s", Actions("talk", 1))) treated.push_back(player);
  }
  PassDays(1);
  Define("holdout: 0.5 shadow: true");
  for (const std::string& player : treated) Send(player, "later", Actions("talk", 1));
  EXPECT_THAT(Summary(), AllOf(HasSubstr("Warning: the groups are uneven"),
                               HasSubstr("no effect should show")));
}

TEST_F(ExperimentConsoleTest, CountsASpanOfDays) {
  Define("");
  for (int day = 1; day <= 3; ++day) {
    for (int i = 0; i < day; ++i) {
      Send(absl::StrCat("p", i), absl::StrCat(day), Actions("talk", 11) + Metric("revenue", 0.1));
    }
    PassDays(1);
  }
  const std::string text = Summary({"--since", "2026-05-02", "--until", "2026-05-03", "--by-day"});
  EXPECT_THAT(text, ContainsRegex("PLAY TIME\n +3 +2 +5 +[0-9]+ +55 +5.0 min\n"));
  EXPECT_THAT(text, ContainsRegex("revenue +0.5 +5\n"));
  EXPECT_THAT(text, ContainsRegex(
                        "revenue\n +2026-05-02 +2 +1 +2 +22 +2.0 min[ 0]+ 0.2\n +2026-05-03 +3 "));
  EXPECT_THAT(text, HasSubstr("To start a comparison"));
  EXPECT_THAT(Summary({"--until", "2026-04-01"}), HasSubstr("No experiment ran on these days"));
  EXPECT_THAT(Try({"game", "summary", "--since", "soon"}).err, HasSubstr("since"));
}

TEST_F(ExperimentConsoleTest, SaysWhatToDoAboutASharedId) {
  Define("");
  for (int i = 0; i < 3; ++i) Send("0000-0000", absl::StrCat(i), Actions("talk", 1));
  const auto advises = HasSubstr("Have the game send an id for each person");
  EXPECT_THAT(Summary(), AllOf(ContainsRegex("0000-0000 +3\n"), advises));
  EXPECT_THAT(Out({"player", "0000-0000"}), advises);
}

TEST_F(ExperimentConsoleTest, ShowsAHeldOutPlayersOwnModel) {
  Define("holdout: 1");
  Send("p", "s", Actions("read", 40));
  EXPECT_THAT(Out({"player", "p"}), AllOf(ContainsRegex("holdout +[a-z]+ +40 +read "),
                                          ContainsRegex("read +[89][0-9].[0-9]%"),
                                          HasSubstr("the game is served the population's")));
  Define("");
  EXPECT_THAT(Out({"player", "p"}), Not(HasSubstr("population")));
}

TEST_F(ExperimentConsoleTest, LinksAGuestAndExportsBothIdsAcrossPages) {
  Define("");
  EXPECT_THAT(Try({"link", "guest", "account"}).err, HasSubstr("guest"));
  // More than a page of an export holds.
  constexpr int kSessions = 100;
  constexpr int kActions = 1000;
  for (int i = 0; i < kSessions; ++i) {
    Send("guest", absl::StrCat(i), Actions("read", kActions) + "events { end {} }");
  }
  const std::string linked = Out({"link", "guest", "account"});
  EXPECT_THAT(linked, HasSubstr("took the guest's model and is in the treatment group"));
  EXPECT_EQ(Out({"link", "guest", "account"}), linked);
  EXPECT_THAT(Out({"player", "guest"}), HasSubstr("linked to an account"));
  EXPECT_THAT(Out({"player", "account"}), AllOf(HasSubstr(" read "), Not(HasSubstr("linked"))));
  Send("phone", "s", Actions("talk", 1));
  EXPECT_THAT(Out({"link", "phone", "account"}), HasSubstr("keeps its own model"));

  v1::ExportPlayerRequest request;
  request.set_game("g");
  request.set_player_id("account");
  v1::ExportPlayerResponse first_page;
  ASSERT_EQ(OpsCaller(server_.grpc_address(), std::chrono::seconds(60))
                .Call("ExportPlayer", request, first_page),
            absl::OkStatus());
  ASSERT_NE(first_page.next_page_token(), "");
  v1::ExportPlayerResponse all;
  ASSERT_TRUE(
      google::protobuf::util::JsonStringToMessage(Out({"privacy", "export", "account"}), &all)
          .ok());
  EXPECT_EQ(all.player().player_id(), "account");
  std::vector<std::string> others;
  for (const v1::ExportPlayerResponse& other : all.linked())
    others.push_back(other.player().player_id());
  EXPECT_THAT(others, testing::UnorderedElementsAre("guest", "phone"));
  EXPECT_EQ(all.sessions_size(), kSessions + 1);
  EXPECT_THAT(Out({"privacy", "export", "phone"}), HasSubstr(R"("playerId": "account")"));
}

}  // namespace
}  // namespace playvane
