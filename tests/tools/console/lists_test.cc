// `players`, `player`, `styles`, and the filters, orders and CSV of lists.
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ListsTest : public ConsoleTest {
 protected:
  // Ann shifts from talking to reading. Bob talks, on a console, and Cy has only just begun.
  void PlayThree() {
    Define("g");
    Play("ann");
    v1::Event start;
    (*start.mutable_start()->mutable_labels())["platform"] = "switch";
    Send("bob", "s", {start});
    Send("bob", "s", Turns("talk", 300));
    Send("=cy", "s", Turns("read", 1));
    Checkpoint();
  }

  // The player of each row.
  std::vector<std::string> Ids(std::vector<std::string> command) {
    command.emplace_back("--json");
    const nlohmann::json all = nlohmann::json::parse(Out(command));
    std::vector<std::string> ids;
    for (const auto& row : all.at(command[0])) ids.push_back(row.at("playerId"));
    return ids;
  }

  std::vector<std::string> Lines(const std::vector<std::string>& command) {
    return absl::StrSplit(Out(command), '\n', absl::SkipEmpty());
  }
};

TEST_F(ListsTest, FindsAndSortsPlayers) {
  PlayThree();
  EXPECT_EQ(Out({"players", "--favorite", "read"}), Out({"player", "--favorite", "read"}));
  EXPECT_THAT(Ids({"players", "--id", " BO "}), ElementsAre("bob"));
  EXPECT_THAT(Ids({"players", "--label", "platform=switch"}), ElementsAre("bob"));
  EXPECT_THAT(Ids({"players", "--shifted"}), ElementsAre("ann"));
  EXPECT_THAT(Ids({"players", "--max-confidence", "95%"}), ElementsAre("=cy"));
  EXPECT_THAT(Ids({"players", "--min-confidence", "0.95", "--favorite", "read"}),
              ElementsAre("ann"));
  EXPECT_THAT(Ids({"players", "--sort", "actions"}), ElementsAre("=cy", "ann", "bob"));
  EXPECT_THAT(Ids({"players", "--sort", "sessions", "--desc", "--limit", "1"}), ElementsAre("ann"));
  EXPECT_THAT(Out({"players", "--limit", "2"}), HasSubstr("Players, 2 of 3\n"));
  EXPECT_THAT(Try({"players", "--label", "platform=swich"}).err,
              HasSubstr("Did you mean \"platform=switch\"?"));
}

TEST_F(ListsTest, TheServerTakesEveryOrderThatTheHelpOffers) {
  PlayThree();
  for (const char* list : {"players", "sessions", "shifts"}) {
    const std::string help = RunPlayvane({"help", list}).out;
    const size_t start = help.find('{', help.find("--sort")) + 1;
    const std::string keys = help.substr(start, help.find('}', start) - start);
    for (const absl::string_view key : absl::StrSplit(keys, ',')) {
      EXPECT_THAT(Ids({list, "--sort", std::string(key), "--desc"}),
                  testing::UnorderedElementsAreArray(Ids({list})))
          << list << " " << key;
    }
  }
}

TEST_F(ListsTest, CsvHasEveryRowUnderOneHeaderAndNoFormula) {
  PlayThree();
  EXPECT_THAT(Lines({"players", "--csv", "--sort", "actions", "--limit", "2"}),
              ElementsAre(ContainsRegex("^player_id,.*,last_time,style,shifted,losing_interest$"),
                          ContainsRegex("^\"'=cy\",.*,,false,false$"),
                          ContainsRegex("^\"ann\",.*,,true,(true|false)$")));
  EXPECT_THAT(Lines({"shifts", "--csv"}), ElementsAre(Lines({"export", "shifts"}).at(0),
                                                      ContainsRegex("^\"ann\",.*,\"confirmed\",")));
  EXPECT_THAT(Lines({"sessions", "--csv", "--player", "bob"}),
              ElementsAre(HasSubstr(",labels"), HasSubstr(R"({""platform"":""switch""})")));
  EXPECT_EQ(Lines({"players", "--csv", "--id", "nobody"}).size(), 1);

  std::string log = "player,action\n";
  for (int i = 0; i < kLargestPage; ++i) absl::StrAppend(&log, "p", i, ",talk\n");
  Out({"replay", files_.Write("log.csv", log), "--game", "g"});
  Checkpoint();
  EXPECT_EQ(Lines({"players", "--csv"}).size(), 1 + kLargestPage + 3);
  EXPECT_THAT(Out({"players", "--limit", "1002"}), HasSubstr("Players, 1002 of 1003\n"));
}

TEST_F(ListsTest, CsvGuardsIdsThatASpreadsheetWouldAlterAndAnExportDoesNot) {
  Define("g");
  Play("76561198000000001");
  Send("42", "s", Turns("talk", 1));
  Checkpoint();
  for (const char* list : {"players", "sessions", "shifts"})
    EXPECT_THAT(Out({list, "--csv"}), HasSubstr("\n\"'76561198000000001\",")) << list;
  EXPECT_THAT(Out({"sessions", "--csv"}), AllOf(HasSubstr(",\"'007\","), HasSubstr("\n\"42\",")));
  EXPECT_THAT(Out({"export", "events"}), HasSubstr("\n\"76561198000000001\",\"007\","));
}

TEST_F(ListsTest, TheSummaryHasFavoritesUnderALabelAndByDay) {
  SetClock("2026-05-01T12:00:00Z");
  PlayThree();
  SetClock("2026-05-02T12:00:00Z");
  Send("dee", "s", Turns("read", 50));
  Checkpoint();
  EXPECT_THAT(Out({"game", "summary", "--label", "platform=switch"}),
              ContainsRegex("Favorites\n +TYPE +PLAYERS\n +talk +1\n\n"));
  EXPECT_THAT(Out({"game", "summary", "--by-day"}),
              ContainsRegex("DATE +read +talk\n +2026-05-01 +2 +1\n +2026-05-02 +1 +0\n"));
  const ProcessResult slip = Try({"game", "summary", "--label", "platform=Switch"});
  EXPECT_EQ(slip.out, "");
  EXPECT_THAT(slip.err, HasSubstr("Did you mean \"platform=switch\"?"));
}

TEST_F(ListsTest, APlayerIsSaidToBeLosingInterestAsInTheList) {
  Define("g");
  for (int day = 1; day <= 9; ++day) {
    SetClock(absl::StrCat("2026-05-0", day, "T12:00:00Z"));
    Send("ann", absl::StrCat(day), Turns("talk", 5));
  }
  SetClock("2026-05-15T12:00:00Z");
  Send("anna", "s", Turns("talk", 5));
  Send("an", "s", Turns("talk", 5));
  Checkpoint();
  ASSERT_THAT(Ids({"players", "--losing-interest"}), ElementsAre("ann"));
  EXPECT_THAT(Out({"player", "ann", "--limit", "2"}), HasSubstr("is losing interest"));
  EXPECT_EQ(nlohmann::json::parse(Out({"player", "ann", "--json"})).at("losingInterest"), true);
  EXPECT_THAT(Out({"player", "an"}), testing::Not(HasSubstr("losing interest")));
}

TEST_F(ListsTest, FollowingAppliesTheFiltersOfTheList) {
  PlayThree();
  for (const auto& [flag, good, bad] :
       {std::tuple("--from", "talk", "read"), std::tuple("--to", "read", "talk"),
        std::tuple("--location", "@hall ", "")}) {
    EXPECT_THAT(Ids({"shifts", flag, good}), ElementsAre("ann")) << flag;
    EXPECT_THAT(Ids({"shifts", flag, bad}), IsEmpty()) << flag;
    EXPECT_THAT(Out({"shifts", "--follow", "--limit", "1", flag, good}), HasSubstr(" ann "));
  }
  EXPECT_THAT(Ids({"shifts", "--only-unmet"}), IsEmpty());
  Send("bob", "s", Turns("read", 60));
  Send("dee", "s", Turns("read", 150));
  Send("dee", "s", Turns("talk", 60));
  EXPECT_THAT(Out({"shifts", "--follow", "--limit", "1", "--from", "read"}), HasSubstr(" dee "));
}

TEST_F(ListsTest, StylesLeadToTheirPlayersAndShifts) {
  PlayThree();
  EXPECT_THAT(Out({"styles"}), AllOf(HasSubstr("3 players"), HasSubstr("no styles yet"),
                                     ContainsRegex("read +2 +66.7%")));
  for (int i = 0; i < 20; ++i) Send(absl::StrCat("p", i), "s", Turns(i % 2 ? "talk" : "read", 100));
  Checkpoint();
  v1::FitProfileRequest fit;
  fit.set_game("g");
  v1::FitProfileResponse fitted;
  ASSERT_EQ(OpsCaller(server_.grpc_address(), kConsolePatience).Call("FitProfile", fit, fitted),
            absl::OkStatus());

  EXPECT_THAT(Out({"styles"}), AllOf(HasSubstr("Styles of profile 1"), HasSubstr("FROM STYLE")));
  const nlohmann::json styles = nlohmann::json::parse(Out({"styles", "--json"}));
  ASSERT_GE(styles.at("styles").size(), 2);
  for (const auto& style : styles.at("styles")) {
    EXPECT_EQ(std::to_string(Ids({"players", "--style", style.at("style").dump()}).size()),
              style.at("players"));
  }
  const std::string from = styles.at("flows").at(0).at("fromStyle").dump();
  const std::string to = styles.at("flows").at(0).at("toStyle").dump();
  EXPECT_THAT(Ids({"shifts", "--from-style", from, "--to-style", to}), ElementsAre("ann"));
  EXPECT_THAT(Ids({"shifts", "--from-style", to}), IsEmpty());
  EXPECT_EQ(std::to_string(Ids({"players", "--losing-interest"}).size()),
            styles.at("losingInterest"));
}

TEST_F(ListsTest, TheSummarySaysWhoShiftedAndWhere) {
  PlayThree();
  EXPECT_THAT(Out({"game", "summary"}),
              AllOf(HasSubstr("1 of 3 players had a confirmed shift."),
                    ContainsRegex("Confirmed shifts by location\n[A-Z ]+\n +@hall +1\n")));
}

TEST_F(ListsTest, FindsAnIdWithStraySpaces) {
  Define("g");
  for (const char* id : {"ann", "bob ", "cy", " cy", "Dee-1"}) Send(id, "s", Turns("talk", 1));
  Checkpoint();
  for (const auto& [typed, id] : {std::pair(" ann\t", "ann"), std::pair("\u00a0ann\n", "ann"),
                                  std::pair("bob", "bob "), std::pair(" cy", " cy")}) {
    EXPECT_EQ(nlohmann::json::parse(Out({"player", typed, "--json"})).at("playerId"), id);
    EXPECT_THAT(Ids({"sessions", "--player", typed}), ElementsAre(id));
  }
  const ProcessResult unknown = Try({"player", "dee"});
  EXPECT_EQ(unknown.exit_code, 1);
  EXPECT_THAT(unknown.err, HasSubstr("Similar ids: \"Dee-1\""));
  EXPECT_THAT(Try({"shifts", "--player", "eve"}).err, HasSubstr("no event of player \"eve\""));
}

TEST_F(ListsTest, APlayerShowsThePaceInUse) {
  Define("g", "pace { interval_ms: 20000 }");
  const auto blows = [](int spells, int spell_seconds) {
    std::vector<v1::Event> events(static_cast<size_t>(spells) * spell_seconds * 5);
    for (size_t i = 0; i < events.size(); ++i) {
      events[i].mutable_action()->set_type(i / 5 / spell_seconds % 2 == 0 ? "talk" : "read");
      events[i].set_play_time_ms(200 * i);
    }
    return events;
  };
  Send("slow", "s", Turns("talk", 20));
  Send("quick", "s", blows(8, 5));
  Send("steady", "s", blows(8, 45));
  EXPECT_THAT(Out({"player", "slow"}), HasSubstr("by action"));
  EXPECT_THAT(Out({"player", "quick"}), HasSubstr("by time, 20 s a choice"));
  EXPECT_THAT(Out({"player", "steady"}), HasSubstr("by time, 45 s a choice"));
  Define("g", "pace { mode: PACE_MODE_BY_ACTION }");
  EXPECT_THAT(Out({"player", "quick"}), HasSubstr("by action"));
}

}  // namespace
}  // namespace playvane
