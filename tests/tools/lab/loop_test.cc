#include <algorithm>
#include <cmath>

#include "client/bots/game_definition.h"
#include "client/bots/random_world.h"
#include "client/bots/town.h"
#include "gtest/gtest.h"
#include "tests/tools/lab/lab_json.h"
#include "tools/lab/experiments.h"
#include "tools/lab/recovery/loop_session.h"

namespace playvane::lab {
namespace {

CompiledGame LoopTown() {
  return CompiledGame::Create(bots::DefineGame(bots::Town(), "t")).value();
}

// Turns from talking to eating, which the town lacks, at turn 400.
bots::RandomPlayer TurnsToEating() {
  const auto liking = [](const char* type) {
    return bots::Favoring(5, bots::Town().FindType(type).value());
  };
  return {.first = liking("talk"), .changes = {{.start = 400, .to = liking("eat")}}};
}

TEST(LoopTest, CountsTheTurnsOfEachSpell) {
  const LoopSession session = PlayLoopSession(LoopTown(), bots::Town(), TurnsToEating(), 1);
  const LoopTally& after = session.breakdown.at({"Favourite", "Shifted to missing"});
  EXPECT_EQ(after.turns, 600);
  EXPECT_EQ(after.shifts, 1);
  EXPECT_EQ(after.found(), 1);
  EXPECT_GT(after.distractions, 0);
  EXPECT_LT(after.wrong_turns, 200);
  EXPECT_EQ(session.breakdown.at(EveryTurn()).turns, 1000);
  EXPECT_EQ(session.trace.size(), 1000);
  EXPECT_TRUE(std::ranges::any_of(session.trace, [](Choice c) { return c.offer.placed != 0; }));
}

TEST(LoopTest, ASilencedGameRaisesAndPlacesNothing) {
  const LoopTally all = PlayLoopSession(LoopTown().Silenced(), bots::Town(), TurnsToEating(), 1)
                            .breakdown.at(EveryTurn());
  EXPECT_EQ(all.alarms + all.unmet_records + all.distractions, 0);
  EXPECT_TRUE(std::isnan(all.MedianDelay()));
}

TEST(LoopTest, AsksForTheConfidenceOnOneTurnInTenAndChangesNothing) {
  const auto play = [](LoopOptions options) {
    return PlayLoopSession(LoopTown(), bots::Town(), TurnsToEating(), 1, options)
        .breakdown.at(EveryTurn());
  };
  const LoopTally asked = play({.asks_confidence = true});
  const Answers all = asked.AnswersFrom(0);
  EXPECT_EQ(all.asked, 100);
  EXPECT_NEAR(10.0 * (all.asked - all.right), asked.wrong_turns, 30);
  EXPECT_GT(asked.AnswersFrom(0.9).right, 50);
  EXPECT_LT(asked.AnswersFrom(0.9).asked, all.asked);
  const LoopTally unasked = play({});
  EXPECT_EQ(unasked.AnswersFrom(0).asked, 0);
  EXPECT_EQ(unasked.wrong_turns, asked.wrong_turns);
}

TEST(LoopTest, TheMedianDelayOfAnEvenCountIsHalfway) {
  LoopTally tally;
  tally.delays[3] = 2;
  tally.delays[8] = 1;
  EXPECT_EQ(tally.MedianDelay(), 3);
  tally.delays[100] = 1;
  EXPECT_EQ(tally.MedianDelay(), 5.5);
}

TEST(LoopTest, AGameCanPlaceNothingAndStartANewSession) {
  const CompiledGame game = LoopTown();
  bots::Bot bot(bots::Town(), bots::MakeAgent(bots::AgentKind::kGoal), bots::Random(1));
  Driver driver(game, bot, 1, {.places = false});
  const bots::Preferences preferences = TurnsToEating().first;
  driver.StartRecovery();
  EXPECT_TRUE(driver.Play(preferences).alarmed());
  while (bot.play().room() == 0) EXPECT_EQ(driver.Play(preferences).placed, 0);
  driver.EndSession();
  EXPECT_EQ(bot.play().room(), 0);
  EXPECT_TRUE(driver.Play(preferences).entered);
}

// One player can have hundreds of wrong turns, so fewer players would make this a matter of luck.
TEST(LoopTest, TheOracleIsSeldomWrongWithFewDistractions) {
  LoopTally sum;
  for (uint64_t seed = 0; seed < 48; ++seed) {
    bots::Random random(seed);
    const bots::World world = bots::RandomWorld(random);
    const bots::RandomPlayer player = bots::RandomPlayer::Draw(world, seed % 4, random);
    sum += PlayOracleSession(world, player, seed).at(EveryTurn());
  }
  EXPECT_EQ(sum.turns, 48'000);
  EXPECT_LT(sum.wrong_turns, 0.09 * 48'000);
  // The published loop places about 240 in 1,000 turns, and the target allows a quarter of that.
  EXPECT_LT(sum.distractions, 0.06 * 48'000);
}

TEST(LoopTest, TheOracleFindsAShiftToAMissingType) {
  const LoopTally after =
      PlayOracleSession(bots::Town(), TurnsToEating(), 1).at({"Favourite", "Shifted to missing"});
  EXPECT_GT(after.distractions, 0);
  // It is not told of the shift, so it takes some turns.
  EXPECT_GT(after.wrong_turns, 0);
  EXPECT_LT(after.wrong_turns, 30);
}

// Near the figures in docs/results/defaults.md, which these fewer worlds exceed: they give
// about 0.6 for wrong turns, and 1.27 for the alarms of heavy-tailed players.
TEST(LoopTest, TheDefaultsKeepTheirHeadlineFigures) {
  nlohmann::json targets = LabJson({"loop", "--trials=24", "--only=steady"}).at("targets");
  const nlohmann::json shifting = LabJson({"loop", "--trials=10", "--only=shifts"}).at("targets");
  targets.insert(targets.end(), shifting.begin(), shifting.end());
  const std::vector<std::pair<std::string, double>> limits = {
      {"wrong turns over", 0.63}, {"distractions over", 0.3}, {"alarms in 1,000", 1.4}};
  int checked = 0;
  for (const nlohmann::json& target : targets) {
    const std::string name = target.at("name");
    for (const auto& [words, most] : limits) {
      if (name.find(words) == std::string::npos) continue;
      EXPECT_LE(target.at("measured"), most) << name;
      ++checked;
    }
    if (name.find("confidence") == std::string::npos) continue;
    EXPECT_GE(target.at("measured"), 0.9) << name;
    ++checked;
  }
  EXPECT_EQ(checked, 14);
}

TEST(LoopTest, TheSeedAloneDecidesTheReport) {
  const nlohmann::json report = LabJson({"loop", "--trials=2", "--threads=1"});
  EXPECT_EQ(report["targets"].size(), 15);
  EXPECT_NE(report["tables"].dump().find("Oracle"), std::string::npos);
  EXPECT_EQ(report, LabJson({"loop", "--trials=2", "--threads=2"}));
  const nlohmann::json steady = LabJson({"loop", "--trials=2", "--only=steady"});
  EXPECT_EQ(steady["tables"][0], report["tables"][0]);
  EXPECT_NE(steady["tables"],
            LabJson({"loop", "--trials=2", "--only=steady", "--seed=2"})["tables"]);
}

}  // namespace
}  // namespace playvane::lab
