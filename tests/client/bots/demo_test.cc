#include "client/game/demo.h"

#include "client/bots/agents.h"
#include "client/bots/game_definition.h"
#include "client/bots/town.h"
#include "client/game/narration.h"
#include "client/replay/ops_caller.h"
#include "gmock/gmock.h"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"

namespace playvane::game {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Three turns of talking, with the shift after the second.
DemoRecord ShortRecord(const std::string& believed) {
  DemoRecord record{.old_favorite = 1,
                    .new_favorite = 3,
                    .shift_turn = 2,
                    .truth = bots::Favoring(5, 3),
                    .turns = std::vector<Turn>(3, {.action = {.type = 1, .object = 0}})};
  record.model_after.favorite = believed;
  return record;
}

void AddAlarm(DemoRecord& record, uint64_t action_index, v1::Outcome outcome) {
  record.shifts.emplace_back().set_action_index(action_index);
  record.shifts.back().set_outcome(outcome);
}

TEST(DemoTest, MostSeedsShowTheWholeLoop) {
  const TestServer server({.engine = {.background_fits = false}});
  const testing::Matcher<std::string> whole_loop =
      AllOf(HasSubstr("after the shift"), HasSubstr("The odds of a shift"),
            HasSubstr("talk   ▼ fell"), HasSubstr("asks the game for distractions"),
            HasSubstr("CONFIRMED: the favourite went from talk to read"),
            HasSubstr("Playvane found the new favourite"),
            testing::ContainsRegex(
                "\n  1\\. [^\n]*\\(talk\\)[^\n]*\\(read\\)\n  2\\. [^\n]*\n  3\\. [^\n]*\n$"));
  int shown = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    const ProcessResult result =
        RunPlayvane({"demo", "--server", server.grpc_address(), "--seed", std::to_string(seed)});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    EXPECT_THAT(result.out, Not(HasSubstr("\033")));
    shown += whole_loop.Matches(result.out);
  }
  EXPECT_GE(shown, 8);
}

TEST(DemoTest, TheGameAndTheServerAgreeOnWhatHappened) {
  const TestServer server;
  uint64_t all_placed = 0;
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    const absl::StatusOr<DemoRecord> record = PlayDemo(server.grpc_address(), seed);
    ASSERT_TRUE(record.ok()) << record.status();
    EXPECT_EQ(record->model_before.action_count, record->shift_turn);
    EXPECT_EQ(record->model_after.action_count, record->turns.size());
    uint64_t placed = 0;
    for (const Turn& turn : record->turns) {
      EXPECT_TRUE(turn.placed.empty() || turn.phase == sdk::Phase::kRecovering);
      placed += turn.placed.size();
    }
    uint64_t counted = 0;
    for (const v1::Shift& shift : record->shifts) {
      EXPECT_NE(shift.outcome(), v1::OUTCOME_UNSPECIFIED);
      counted += shift.distractions();
    }
    EXPECT_EQ(placed, counted);
    all_placed += placed;
  }
  EXPECT_GT(all_placed, 0);
}

TEST(DemoTest, ASeedTellsOneStoryOnAnyFreshServer) {
  const TestServer first;
  const TestServer second;
  EXPECT_EQ(RunPlayvane({"demo", "--server", first.grpc_address()}).out,
            RunPlayvane({"demo", "--server", second.grpc_address()}).out);

  const absl::StatusOr<DemoRecord> once = PlayDemo(first.grpc_address(), 77);
  const absl::StatusOr<DemoRecord> again = PlayDemo(first.grpc_address(), 77);
  ASSERT_TRUE(once.ok() && again.ok());
  EXPECT_NE(once->player_id, again->player_id);
  EXPECT_EQ(once->model_before.preferences, again->model_before.preferences);
}

TEST(DemoTest, ATownWithoutQuestsIsKeptAndTheDemoSaysSo) {
  const TestServer server;
  ASSERT_EQ(DefineTownWithHoldout(server.grpc_address(), kDemoGame), absl::OkStatus());
  const ProcessResult result = RunPlayvane({"demo", "--server", server.grpc_address()});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("The model beside the truth"), HasSubstr("no content"),
                                HasSubstr("Run it against a new server")));
}

TEST(DemoTest, ABotInTheHoldoutIsShownWithItsOwnModel) {
  const TestServer server;
  v1::PutGameRequest put;
  *put.mutable_game() = bots::DefineGame(bots::Town(), kDemoGame);
  put.mutable_game()->mutable_rollout()->set_holdout(1);
  v1::PutGameResponse response;
  ASSERT_EQ(
      OpsCaller(server.grpc_address(), std::chrono::seconds(60)).Call("PutGame", put, response),
      absl::OkStatus());
  const absl::StatusOr<DemoRecord> record = PlayDemo(server.grpc_address(), 1);
  ASSERT_TRUE(record.ok()) << record.status();
  EXPECT_EQ(record->model_before.favorite, "talk");
  EXPECT_GT(record->model_before.preferences.at("talk"), 0.4);
}

TEST(DemoTest, WithoutAServerTheDemoFailsAndTheGamePlaysOn) {
  TestServer server;
  server.Stop();
  const ProcessResult result = RunPlayvane({"demo", "--server", server.grpc_address()});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("cannot reach a server at " + server.grpc_address()));

  sdk::Client client({.server = server.grpc_address(),
                      .game = kDemoGame,
                      .answer_timeout = std::chrono::milliseconds(10),
                      .shutdown_timeout = {}});
  bots::GoalAgent agent;
  SampleGame game(client, bots::Town(), agent, bots::Random(1), "p");
  for (int turn = 0; turn < 10; ++turn) {
    EXPECT_TRUE(game.PlayTurn(bots::Favoring(5, 1)).placed.empty());
  }
  EXPECT_FALSE(game.problems().empty());
  EXPECT_GT(client.stats().queued, 10);
}

TEST(StoryTest, OwnsUpToAMissAFalseAlarmAndAWrongModel) {
  DemoRecord record = ShortRecord("talk");
  EXPECT_THAT(Narrate(record, false),
              AllOf(HasSubstr("missed the shift: the model says talk"), Not(HasSubstr("Alarm"))));
  AddAlarm(record, 1, v1::OUTCOME_DISMISSED);
  EXPECT_THAT(Narrate(record, false),
              AllOf(HasSubstr("Alarm on turn 2, before the shift: a false one"),
                    HasSubstr("DISMISSED"), HasSubstr("missed the shift")));
  AddAlarm(record, 2, v1::OUTCOME_UNRESOLVED);
  EXPECT_THAT(Narrate(record, false),
              AllOf(HasSubstr("Alarm on turn 3, 1 turn after the shift"), HasSubstr("UNRESOLVED"),
                    HasSubstr("did not find the new favourite")));
  record.shifts[0].set_kind(v1::SHIFT_KIND_UNMET);
  EXPECT_THAT(Narrate(record, false),
              AllOf(HasSubstr("A hunch on turn 2"), Not(HasSubstr("a false one"))));
}

}  // namespace
}  // namespace playvane::game
