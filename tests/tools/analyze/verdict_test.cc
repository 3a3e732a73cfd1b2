#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"

namespace playvane {
namespace {

struct Crowd {
  int players = 300;
  int actions = 300;
  // The first so many trade their favourite for their least liked type, half way.
  int changed = 0;
  // The chance that an action merely repeats the last.
  double repeats = 0;
  // Whether everyone moves half way to a place that offers other types.
  bool offers_change = false;
};

std::string LogOf(const Crowd& crowd, uint64_t seed) {
  constexpr std::array kRanks = {0, 0, 0, 0, 0, 1, 1, 2, 2, 3};
  SplitMix random(seed);
  std::string log = crowd.offers_change ? "player,action,available\n" : "player,action\n";
  for (int player = 0; player < crowd.players; ++player) {
    for (int turn = 0, type = 0; turn < crowd.actions; ++turn) {
      const bool late = turn >= crowd.actions / 2;
      const int absent = crowd.offers_change && late ? 0 : -1;
      bool draw = turn == 0 || random.Uniform() >= crowd.repeats;
      for (; draw || type == absent; draw = false) {
        int rank = kRanks.at(random.Below(kRanks.size()));
        if (late && player < crowd.changed && rank % 3 == 0) rank = 3 - rank;
        type = (rank + player) % 4;
      }
      absl::StrAppend(&log, "p", player, ",t", type,
                      !crowd.offers_change ? ""
                      : late               ? ",t1|t2|t3"
                                           : ",t0|t1|t2|t3",
                      "\n");
    }
  }
  return log;
}

nlohmann::json Judged(const std::string& log, const std::string& key = "verdict") {
  TempDir files;
  const ProcessResult result = RunPlayvane({"analyze", "--json", files.Write("log.csv", log)});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  return nlohmann::json::parse(result.out)[key];
}

TEST(Verdict, ItsIntervalHoldsTheShareThatChanged) {
  for (const auto& [changed, extent] : {std::pair(0, "EXTENT_NO_SIGN"), std::pair(9, "EXTENT_SOME"),
                                        std::pair(45, "EXTENT_WIDESPREAD")}) {
    const auto verdict = Judged(LogOf({.changed = changed}, changed));
    EXPECT_EQ(verdict["extent"], extent);
    EXPECT_LE(verdict["share"].value("low", 0.0), changed / 300.0);
    EXPECT_GE(verdict["share"].value("high", 0.0), changed / 300.0);
    EXPECT_NEAR(verdict["share"].value("value", 0.0), changed / 300.0, 0.02);
  }
}

TEST(Alarms, APlayerWhoDoesOneThingAtATimeIsSeenToChangeEveryTime) {
  constexpr int kStretch = 220;
  constexpr int kStretches = 12;
  std::string log = LogOf({.players = 100, .actions = 400, .repeats = 0.5}, 5);
  for (int turn = 0; turn < kStretch * kStretches; ++turn)
    absl::StrAppend(&log, "farmer,t", turn / kStretch % 3, "\n");
  int changes = 0;
  for (const auto& shift : Judged(log, "shifts")) {
    if (shift["playerId"] != "farmer") continue;
    EXPECT_EQ(shift["outcome"], "OUTCOME_CONFIRMED");
    EXPECT_NEAR(shift["actionIndex"].get<int>(), kStretch * ++changes + 15, 15);
  }
  EXPECT_EQ(changes, kStretches - 1);
}

TEST(Verdict, ARenamedEventIsPointedOut) {
  SplitMix random(3);
  std::string renamed = "player,action,time\n";
  std::string steady = renamed;
  for (int player = 0; player < 100; ++player) {
    for (int turn = 0; turn < 300; ++turn) {
      const uint64_t type = random.Below(2) == 0 ? player % 4 : random.Below(4);
      const int time = 1'772'400'000 + turn * 3'600 + player;
      absl::StrAppend(&steady, "p", player, ",t", type, ",", time, "\n");
      absl::StrAppend(&renamed, "p", player, type < 2 && turn > 150 ? ",new" : ",t", type, ",",
                      time, "\n");
    }
  }
  const auto verdict = Judged(renamed);
  EXPECT_THAT(verdict["headline"].get<std::string>(), testing::HasSubstr("renamed"));
  EXPECT_THAT(verdict["advice"].get<std::string>(),
              testing::AllOf(testing::HasSubstr("--merge new0=new0,t0"),
                             testing::HasSubstr("--merge new1=new1,t1")));
  EXPECT_EQ(Judged(steady)["headline"], "Few players changed, if any");

  TempDir files;
  const ProcessResult merged = RunPlayvane({"analyze", files.Write("log.csv", renamed), "--merge",
                                            "new0=new0,t0", "--merge", "new1=new1,t1"});
  EXPECT_THAT(merged.out, testing::StartsWith("Few players changed"));
}

TEST(Verdict, FilesThatOverlapCountOnceAndShardsCountWhole) {
  SplitMix random(4);
  std::array<std::string, 4> texts;
  texts.fill("player,action,time\n");
  auto& [whole, last_day, even, odd] = texts;
  for (int turn = 0; turn < 400; ++turn) {
    // Two rows share each time.
    const std::string row =
        absl::StrCat("p,t", random.Below(2), ",", 1'772'400'000 + turn / 2 * 60, "\n");
    whole += row;
    if (turn >= 300) last_day += row;
    (turn % 2 == 0 ? even : odd) += row;
  }
  TempDir files;
  for (const auto& [first, second] : {std::pair(whole, last_day), std::pair(even, odd)}) {
    EXPECT_THAT(
        RunPlayvane({"analyze", files.Write("a.csv", first), files.Write("b.csv", second)}).out,
        testing::HasSubstr("Read 400 actions"));
  }
}

TEST(Verdict, AHundredOfElevenHundredAreRealChange) {
  const auto verdict = Judged(LogOf({.players = 1100, .actions = 200, .changed = 100}, 1));
  EXPECT_EQ(verdict["extent"], "EXTENT_SOME");
  EXPECT_NEAR(verdict["share"].value("value", 0.0), 100 / 1100.0, 0.02);
}

TEST(Verdict, ASampleSpeaksForALargeLog) {
  const auto verdict = Judged(LogOf({.players = 5000, .actions = 120, .changed = 1000}, 2));
  EXPECT_EQ(verdict["players"], 5000);
  EXPECT_NEAR(verdict["share"].value("value", 0.0), 0.2, 0.04);
}

TEST(Verdict, BurstsAndOffersAreNoChange) {
  for (const Crowd& crowd :
       {Crowd{.actions = 1000, .repeats = 0.7}, Crowd{.offers_change = true}}) {
    EXPECT_EQ(Judged(LogOf(crowd, 3))["extent"], "EXTENT_NO_SIGN");
  }
}

TEST(Verdict, SaysWhenALogIsTooSmall) {
  for (const Crowd& crowd : {Crowd{.players = 30, .actions = 70, .repeats = 0.7},
                             Crowd{.players = 10, .changed = 5}, Crowd{.actions = 30}}) {
    const auto verdict = Judged(LogOf(crowd, 4));
    EXPECT_EQ(verdict["extent"], "EXTENT_TOO_SMALL");
    EXPECT_THAT(verdict.value("advice", ""), testing::HasSubstr("longer"));
  }
}

TEST(Favorites, OneRareActionMakesNone) {
  SplitMix random(5);
  std::string log = "player,action\n";
  for (int player = 0; player < 12; ++player) {
    for (int turn = 0; turn < 300; ++turn) {
      const char* usual = random.Uniform() < 0.6   ? "mine"
                          : random.Uniform() < 0.5 ? "farm"
                                                   : "trade";
      absl::StrAppend(&log, "p", player, ",", turn == 299 - 20 * player ? "fell" : usual, "\n");
    }
  }
  const auto commonest = Judged(log, "types")[0];
  EXPECT_EQ(commonest["name"], "mine");
  EXPECT_EQ(commonest["favoriteOf"], 12);
}

}  // namespace
}  // namespace playvane
