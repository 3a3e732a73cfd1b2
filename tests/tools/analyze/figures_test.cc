// The figures of an analysis, against counts taken from the log that the test wrote.
#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "base/random.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"
#include "tools/analyze/comparison.h"

namespace playvane {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kPlayedTypes = {"fight", "talk", "craft", "trade"};
constexpr int kPlayersPlayed = 40;
constexpr int kActionsPlayed = 300;
// A Monday. Each player acts ten times a day.
constexpr int64_t kFirstDaySeconds = 1'704'067'200;

// Players like fighting or talking, with a `liking` from 0 to 1. One in four then turns to
// crafting.
class FiguresTest : public testing::Test {
 protected:
  void Play(double liking, bool dated = false) {
    SplitMix random(7);
    std::string rows = dated ? "player,action,timestamp\n" : "player,action\n";
    for (int player = 0; player < kPlayersPlayed; ++player) {
      const std::string id = absl::StrCat("p", player);
      for (int at = 0; at < kActionsPlayed; ++at) {
        const int favorite = player % 4 == 0 && at >= 150 ? 2 : player % 2;
        played_[id].push_back(kPlayedTypes[random.Uniform() < liking ? favorite : random.Below(4)]);
        // One clock was never set.
        const int64_t seconds = player + at == 0 ? 400'000'000 : kFirstDaySeconds + at * 8'640;
        const std::string time =
            absl::FormatTime(absl::FromUnixSeconds(seconds), absl::UTCTimeZone());
        absl::StrAppend(&rows, id, ",", played_[id].back(), dated ? "," + time : "", "\n");
      }
    }
    log_ = files_.Write("log.csv", rows);
  }

  std::string Text(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"analyze", log_});
    const ProcessResult result = RunPlayvane(flags);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  }
  json Json(std::vector<std::string> flags = {}) const {
    flags.emplace_back("--json");
    return json::parse(Text(flags));
  }

  int Count(const std::string& player, const std::string& type, int first, int actions) const {
    const auto begin = played_.at(player).begin() + first;
    return static_cast<int>(std::count(begin, begin + actions, type));
  }

  TempDir files_;
  std::string log_;
  std::map<std::string, std::vector<std::string>> played_;
};

TEST_F(FiguresTest, SharesAroundAnAlarmAreTheLogsOwn) {
  Play(0.7);
  const json shifts = Json({"--neutral", "trade"})["shifts"];
  const std::string text = Text({"--neutral", "trade"});
  ASSERT_GE(shifts.size(), kPlayersPlayed / 4);
  for (const json& shift : shifts) {
    const json& counted = shift["counted"];
    EXPECT_EQ(counted["during"]["firstIndex"], shift["onsetIndex"]);
    EXPECT_EQ(counted["later"]["firstIndex"], shift["actionIndex"].get<int>() + 1);
    std::map<std::string, std::map<std::string, int>> percents;
    for (const char* part : {"before", "during", "later"}) {
      const int actions = counted[part]["actions"];
      int total = 0;
      for (const json& type : counted["types"]) {
        const int count =
            Count(shift["playerId"], type["type"], counted[part]["firstIndex"], actions);
        EXPECT_EQ(type[part], count);
        total += count;
        percents[type["type"]][part] = std::lround(100 * (1.0 * count / std::max(actions, 1)));
      }
      EXPECT_EQ(total, actions);
    }
    const std::string rose = counted["rose"];
    EXPECT_THAT(text, HasSubstr(absl::StrCat(rose, " ", percents[rose]["before"], "% to ",
                                             percents[rose]["during"], "%")));
  }
}

TEST_F(FiguresTest, StylesHoldEveryPlayerAndShowWhatSetsThemApart) {
  Play(0.7);
  const json found = Json();
  std::map<std::string, int> players;
  for (const json& style : found["styles"]) {
    players[style["mix"][0]["name"]] += style["players"].get<int>();
    EXPECT_EQ(style["more"][0], style["mix"][0]["name"]);
  }
  EXPECT_EQ(players, (std::map<std::string, int>{{"craft", 10}, {"fight", 10}, {"talk", 20}}));
}

TEST_F(FiguresTest, TheMixGoesByDayAndLeavesOutAStrayDate) {
  Play(0.7, /*dated=*/true);
  const json mix = Json()["mixOverTime"];
  EXPECT_EQ(mix["period"], "day");
  EXPECT_EQ(mix["leftOut"], 1);
  ASSERT_EQ(mix["periods"].size(), 30);
  const json& day = mix["periods"][20];
  EXPECT_EQ(day["name"], "2024-01-21");
  EXPECT_EQ(day["players"], kPlayersPlayed);
  ASSERT_EQ(day["mix"].size(), kPlayedTypes.size());
  for (const json& type : day["mix"]) {
    int count = 0;
    for (const auto& [player, actions] : played_) count += Count(player, type["name"], 200, 10);
    EXPECT_EQ(type["count"], count);
  }
}

TEST_F(FiguresTest, WithoutDatesTheMixGoesByEachPlayersActions) {
  Play(0.7);
  const json found = Json();
  const json& periods = found["mixOverTime"]["periods"];
  EXPECT_EQ(periods[15]["name"], "150-159");
  int actions = 0;
  int confirmed = 0;
  for (const json& period : periods) {
    actions += period["actions"].get<int>();
    confirmed += period["confirmed"].get<int>();
  }
  EXPECT_EQ(actions, found["events"]);
  EXPECT_EQ(confirmed, found["confirmed"]);
}

TEST_F(FiguresTest, TheModelPredictsTastesBetterThanEveryonesCounts) {
  Play(0.7);
  const json prediction = Json()["prediction"];
  EXPECT_EQ(prediction["fittedPlayers"], kPlayersPlayed / 2);
  EXPECT_EQ(prediction["scoredPlayers"], kPlayersPlayed / 2);
  const json& scores = prediction["horizons"][0]["scores"];
  // The entropy of a choice, for one who knows the player's taste.
  const double best = -0.775 * std::log(0.775) - 3 * 0.075 * std::log(0.075);
  EXPECT_NEAR(scores[0]["logLoss"], best + 0.02, 0.06);
  EXPECT_GT(scores[1]["logLoss"], best + 0.3);
  EXPECT_THAT(Text(),
              HasSubstr(absl::StrFormat("%.1f%%", 100 * scores[0]["chance"].get<double>())));
}

TEST_F(FiguresTest, NothingPredictsPlayThatIsPureChance) {
  Play(0);
  const json prediction = Json()["prediction"];
  ASSERT_EQ(prediction["horizons"].size(), 2);
  for (const json& horizon : prediction["horizons"]) {
    for (const json& score : horizon["scores"]) EXPECT_NEAR(score["chance"], 0.247, 0.005) << score;
  }
}

TEST_F(FiguresTest, TheVerdictComesFirstUnlessThereIsAComparison) {
  Play(0.7);
  const std::string game = files_.Path("game.json");
  const std::string headline = Json({"--game-out", game})["verdict"]["headline"];
  EXPECT_THAT(Text(), testing::StartsWith(headline));
  EXPECT_THAT(Text({"--compare", game}), testing::StartsWith("With " + game));
}

TEST_F(FiguresTest, ADefinitionInAnotherLetterCaseIsNoDifferent) {
  Play(0.4);
  const std::string first = files_.Path("first.json");
  const json alone = Json({"--game-out", first});
  ASSERT_GT(alone["shifts"].size(), 0);
  std::map<std::string, std::string> shouted;
  for (const char* type : kPlayedTypes)
    shouted[absl::StrCat("\"", type, "\"")] = absl::StrCat("\"", absl::AsciiStrToUpper(type), "\"");
  const json second = json::parse(absl::StrReplaceAll(files_.Read("first.json"), shouted));
  // With a profile of its own, and with the first's.
  for (const json& definition : {second, second["game"]}) {
    json change = Json({"--game", first, "--compare",
                        files_.Write("second.json", definition.dump())})["comparison"];
    change.erase("file");
    EXPECT_EQ(change, json({{"alarms", alone["shifts"].size()},
                            {"shared", alone["shifts"].size()},
                            {"medianDelay", 0},
                            {"gained", json::array()},
                            {"lost", json::array()},
                            {"confirmedGained", 0},
                            {"confirmedLost", 0},
                            {"changedFavorites", 0}}));
  }
}

Findings AlarmsAt(const std::vector<std::pair<std::string, int>>& places) {
  Findings alarms;
  for (const auto& [player, index] : places) {
    analysis::v1::Finding& alarm = *alarms.Add();
    alarm.set_player_id(player);
    alarm.set_action_index(index);
  }
  return alarms;
}

std::vector<uint32_t> IndexesOf(const Findings& alarms) {
  std::vector<uint32_t> indexes;
  for (const auto& alarm : alarms) indexes.push_back(alarm.action_index());
  return indexes;
}

TEST(PairAlarms, PairsTheNearestOfOnePlayerWithinFiftyActions) {
  const auto change = PairAlarms(
      AlarmsAt({{"a", 100}, {"a", 140}, {"b", 200}, {"c", 300}, {"d", 400}, {"e", 500}}),
      AlarmsAt({{"a", 140}, {"b", 160}, {"b", 199}, {"c", 350}, {"d", 451}, {"f", 500}}));
  EXPECT_THAT(IndexesOf(change.lost()), ElementsAre(100, 400, 500));
  EXPECT_THAT(IndexesOf(change.gained()), ElementsAre(160, 451, 500));
  EXPECT_EQ(change.shared(), 3);
  EXPECT_EQ(change.median_delay(), 0);
}

TEST(PairAlarms, NeverListsAnAlarmThatBothRaise) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    SplitMix random(seed);
    std::array<std::vector<std::pair<std::string, int>>, 2> places;
    std::vector<uint32_t> both;
    for (int at = 0; at < 1'000; at += 1 + static_cast<int>(random.Below(40))) {
      const uint32_t who = random.Below(3);
      if (who != 0) places[1].emplace_back("p", at);
      if (who != 1) places[0].emplace_back("p", at);
      if (who == 2) both.push_back(at);
    }
    const auto change = PairAlarms(AlarmsAt(places[0]), AlarmsAt(places[1]));
    const auto none_of_both = testing::Each(testing::Not(testing::AnyOfArray(both)));
    EXPECT_THAT(IndexesOf(change.lost()), none_of_both) << seed;
    EXPECT_THAT(IndexesOf(change.gained()), none_of_both) << seed;
    EXPECT_EQ(change.shared() + change.lost_size(), places[0].size()) << seed;
  }
}

}  // namespace
}  // namespace playvane
