// The types and play times that a log's actions end up with.
#include <random>
#include <regex>

#include "base/text/name_match.h"
#include "client/logs/actions/merge_advice.h"
#include "client/logs/log_game.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"

namespace playvane {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(TypeNamesTest, UnicodeFormsOfOneNameAreOneType) {
  const std::string text = "user,action\np,caf\u00e9\np,cafe\u0301\np,caf\u00e9\np,cafe\n";
  EXPECT_EQ(Reading(text), "p//caf\u00e9 p//caf\u00e9 p//caf\u00e9 p//cafe");
  EXPECT_EQ(Reading("user,action\np,go\np,\uff47\uff4f\np,go\n"), "p//go p//go p//go");
  EXPECT_EQ(Summary(ReadLogText(text, {}, *TypeEdits::Parse({"cafe\u0301"}, {}))), "p//cafe");
}

TEST(TypeNamesTest, FlagsTakeWildcards) {
  const std::string text = "user,action\np,Hit:orc\np,hit:boss:1\np,hit:ally\np,ui.open\np,hit\n";
  const auto edits = TypeEdits::Parse({"ui.*"}, {"fight=hit:*", "boss=hit:boss*", "oops=hit:ally"});
  const auto log = ReadLogText(text, {}, *edits);
  EXPECT_EQ(Summary(log), "p//fight p//boss p//oops p//hit");
  EXPECT_THAT(GameOfLog(*log, {"*s"})->neutral_types(), ElementsAre("boss", "oops"));
  EXPECT_FALSE(ReadLogText(text, {}, *TypeEdits::Parse({}, {"x=miss:*"})).ok());
}

TEST(TypeNamesTest, WildcardsAgreeWithRegularExpressions) {
  std::mt19937 random(11);
  const auto word = [&](const std::string& letters) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    return text;
  };
  for (int i = 0; i < 500; ++i) {
    const std::string pattern = word("ab*");
    const std::string name = word("ab");
    const std::regex expression(std::regex_replace(pattern, std::regex("\\*"), ".*"));
    EXPECT_EQ(MatchesWildcard(pattern, name), std::regex_match(name, expression)) << pattern;
  }
}

TEST(TypeNamesTest, SuggestsMergesForNamesThatStartAlike) {
  std::vector<std::string> nested;
  std::vector<std::string> unrelated;
  for (int i = 0; i < 20; ++i) {
    nested.push_back(absl::StrCat("game/", i % 2 == 0 ? "talk/" : "pick up/", i));
    unrelated.push_back(absl::StrCat("type", i, "_done"));
  }
  EXPECT_EQ(SuggestMerges(nested), "--merge 'pick up=game/pick up/*' --merge 'talk=game/talk/*'");
  EXPECT_EQ(SuggestMerges(unrelated), "");
}

// Of one player's rows, each of which is a session and a time.
std::vector<uint64_t> PlayTimes(const std::string& column, const std::vector<std::string>& rows) {
  const ActionLog log = ReadLogText(absl::StrCat("user,action,session,", column, "\np,a,",
                                                 absl::StrJoin(rows, "\np,a,"), "\n"),
                                    {"time=" + column})
                            .value();
  std::vector<uint64_t> times;
  for (const LoggedAction& action : log.players[0].actions) {
    if (const std::optional<uint64_t> time = PlayTimeOf(log, action)) times.push_back(*time);
  }
  return times;
}

TEST(PlayTimeTest, CountsFromEachSessionsStartAndSkipsBreaks) {
  EXPECT_THAT(PlayTimes("time", {"s,1706724000.5", "s,1706724000.75", "t,1706724001",
                                 "s,1706724300.5", "s,1706824000"}),
              ElementsAre(0, 250, 0, 300'000, 420'000));
}

TEST(PlayTimeTest, SpreadsABurstOverItsWholeSecond) {
  EXPECT_THAT(PlayTimes("time", {"s,1706724001", "s,1706724001", "s,1706724002", "s,1706724002",
                                 "s,1706724009", "s,1706724009"}),
              ElementsAre(0, 500, 1000, 1500, 8000, 8000));
}

TEST(PlayTimeTest, ABareNumberNeedsAUnit) {
  EXPECT_THAT(PlayTimes("elapsed_ms", {"s,100", "s,350"}), ElementsAre(0, 250));
  EXPECT_THAT(PlayTimes("time", {"s,1.25", "s,1.5"}), ElementsAre(0, 250));
  EXPECT_THAT(PlayTimes("time", {"s,100", "s,350"}), IsEmpty());
  EXPECT_THAT(PlayTimes("time", {"s,2024-01-30", "s,2024-01-30", "s,2024-01-31"}), IsEmpty());
}

}  // namespace
}  // namespace playvane
