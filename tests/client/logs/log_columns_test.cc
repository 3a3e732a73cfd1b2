// Columns that are judged by what they hold, and the rows of guests.
#include <algorithm>
#include <functional>
#include <random>

#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

constexpr int kPlayRows = 60;

// Two players take turns, ten seconds apart.
struct PlayRow {
  explicit PlayRow(int index)
      : number(index),
        player(index % 2 == 0 ? "ann" : "bob"),
        action(std::array{"talk", "loot", "read", "loot", "hide"}[index * index / 7 % 5]),
        clock(absl::StrFormat("18:%02d:%02d", index / 6, index % 6 * 10)),
        date("2024-01-31T" + clock + "Z"),
        unix_time(1706724000 + index * 10) {}

  int number;
  std::string player;
  std::string action;
  std::string clock;
  std::string date;
  int64_t unix_time;
};

enum class Rows : uint8_t { kOldestFirst, kNewestFirst, kShuffled };

std::string PlayLog(const std::string& header, const std::function<std::string(PlayRow)>& write,
                    Rows order = Rows::kNewestFirst) {
  std::vector<std::string> lines;
  lines.reserve(kPlayRows);
  for (int i = 0; i < kPlayRows; ++i) lines.push_back(write(PlayRow(i)) + "\n");
  if (order == Rows::kNewestFirst) std::ranges::reverse(lines);
  if (order == Rows::kShuffled) std::ranges::shuffle(lines, std::mt19937(7));
  return (header.empty() ? "" : header + "\n") + absl::StrJoin(lines, "");
}

// With the columns player and action first.
std::string PlayCsv(const std::string& header, const std::function<std::string(PlayRow)>& write,
                    Rows order = Rows::kNewestFirst) {
  return PlayLog(
      "player,action," + header,
      [&](const PlayRow& row) {
        return absl::StrCat(row.player, ",", row.action, ",", write(row));
      },
      order);
}

std::string CleanPlay() {
  return Reading(PlayCsv(
      "note", [](const PlayRow&) { return ""; }, Rows::kOldestFirst));
}

TEST(ColumnContentsTest, TimesUnderAnUnknownNameOrderTheRows) {
  for (const Rows order : {Rows::kOldestFirst, Rows::kNewestFirst, Rows::kShuffled}) {
    EXPECT_EQ(Reading(PlayCsv(
                  "Zeitpunkt", [](auto row) { return row.date; }, order)),
              CleanPlay());
    const auto with_others = [](auto row) {
      return absl::StrCat(row.unix_time, ",2024-01-31,2023-05-0",
                          row.player.size() + row.number % 2);
    };
    EXPECT_EQ(Reading(PlayCsv("loggedAt,event_date,signup", with_others, order)), CleanPlay());
  }
}

TEST(ColumnContentsTest, AsksWhereAColumnMayHoldTheOrderOfPlay) {
  const auto number = [](auto row) { return absl::StrCat(row.number); };
  const std::string falling = PlayCsv("n", number);
  EXPECT_THAT(Reading(falling), HasSubstr("choose with --column time=n or --column time="));
  EXPECT_EQ(Reading(falling, {"time=n"}), CleanPlay());
  EXPECT_THAT(Reading(PlayCsv("frame", number, Rows::kShuffled)), HasSubstr("time=frame"));
  EXPECT_THAT(Reading(PlayCsv("sent,got", [](auto row) { return row.date + "," + row.date; })),
              HasSubstr("--column time=sent or --column time=got"));
  const auto duration = [](auto row) { return absl::StrCat(row.number * 7 % 5, ",", row.date); };
  EXPECT_THAT(Reading(PlayCsv("time,when", duration)), HasSubstr("could both be the time"));
}

TEST(ColumnContentsTest, OtherNumbersAndDatesAreLeftAlone) {
  const auto facts = [](auto row) {
    return absl::StrCat(row.number * 37 % 11, ",", row.number, ",2023-05-0", 1 + row.number % 2);
  };
  const auto log = ReadLogText(PlayCsv("load_time,score,joined", facts, Rows::kOldestFirst));
  EXPECT_EQ(Summary(log), CleanPlay());
  EXPECT_FALSE(log->columns_taken.contains("time"));
}

TEST(ColumnContentsTest, ADayAndATimeOfDayMakeOneTime) {
  const auto split = [](auto row) {
    return row.number < 30 ? "2024-01-31,23" + row.clock.substr(2)
                           : "2024-02-01,01" + row.clock.substr(2);
  };
  EXPECT_EQ(Reading(PlayCsv("Date,Time", split, Rows::kShuffled)), CleanPlay());
}

TEST(ColumnContentsTest, EqualTimesOfANewestFirstFileAreReadFromItsEnd) {
  const auto minute = [](auto row) { return "2024-01-31 " + row.clock.substr(0, 5); };
  EXPECT_EQ(Reading(PlayCsv("time", minute)), CleanPlay());
}

TEST(ColumnContentsTest, AnIndexThatGoesAgainstTheTimesIsQuestioned) {
  const std::string text = PlayCsv(
      "index,time", [](auto row) { return absl::StrCat(kPlayRows - row.number, ",", row.date); });
  EXPECT_THAT(Reading(text), HasSubstr("--column order= or --column order=index"));
  EXPECT_EQ(Reading(text, {"order="}), CleanPlay());
}

TEST(ColumnContentsTest, LooksInsideObjects) {
  const auto mongo = [](auto row) {
    return absl::StrFormat(
        R"({"user":{"$oid":"%s"},"type":{"id":4,"name":"%s"},"ts":{"$date":{"$numberLong":"%d"}}})",
        row.player, row.action, row.unix_time * 1000);
  };
  EXPECT_EQ(Reading(PlayLog("", mongo)), CleanPlay());
  const auto listed = [](auto row) {
    return absl::StrFormat(
        R"({"user":"%s","ts":%d,"p":[7,{"x":1},{"Value":"%s","Key":"action"},{"key":"a"}]})",
        row.player, row.unix_time, row.action);
  };
  EXPECT_EQ(Reading(PlayLog("", listed)), CleanPlay());
}

std::string TypedLog(const std::string& header, const std::function<std::string(int)>& type) {
  return PlayLog(
      header,
      [&](auto row) { return absl::StrCat(row.player, ",", type(row.number), ",", row.action); },
      Rows::kOldestFirst);
}

TEST(ColumnContentsTest, AConstantColumnIsNotTheAction) {
  const auto constant = [](int) { return "custom"; };
  EXPECT_EQ(Reading(TypedLog("player,type,name", constant)), CleanPlay());
  EXPECT_EQ(Reading(TypedLog("player,type,event", constant)), CleanPlay());
  EXPECT_THAT(Reading(TypedLog("player,action,what", constant)),
              HasSubstr("--column action=what or --column action=action"));
  EXPECT_THAT(Reading(TypedLog("player,type,name", [](int i) { return i % 3 ? "track" : "sys"; })),
              HasSubstr("--column action=name or --column action=type"));
}

TEST(ColumnContentsTest, AFileOfOneKindOfActionIsQuestioned) {
  for (const char* header : {"player,event,name", "player,event,type"}) {
    EXPECT_THAT(Reading(TypedLog(header, [](int) { return "buy"; })),
                HasSubstr("--column action=event"));
  }
}

TEST(ColumnContentsTest, NotesAColumnThatMayNameThePlayers) {
  EXPECT_THAT(ReadLogText("steam_id,session,action\n7,s,a\n7,s,b\n7,t,a\n")->notes,
              Contains(HasSubstr("--column player=steam_id")));
}

TEST(ColumnContentsTest, AColumnThatWasPassedOverMustStayConstant) {
  std::string text = "player,type,name\n";
  for (int i = 0; i < 30'000; ++i) absl::StrAppend(&text, "p,custom,item", i % 3, "\n");
  EXPECT_THAT(Reading(text + "p,sell,item1\n"), HasSubstr("could both be the action"));
}

TEST(ColumnContentsTest, AnErrorGivesTheWholeCommand) {
  std::istringstream input(TypedLog("player,x,what's done", [](int) { return "1"; }));
  EXPECT_THAT(Summary(ReadActionLog(input, {.command = "playvane analyze a.csv"})),
              testing::EndsWith("\n  playvane analyze a.csv --column action='what'\\''s done'"));
}

TEST(GuestsTest, GoByTheirDeviceOrItsOneAccount) {
  EXPECT_EQ(Reading("user_id,device_id,action\n,d1,a\n,d2,b\nu,d1,c\nNone,d2,d\n"),
            "d2//b d2//d u//a u//c");
  EXPECT_EQ(Reading("user_id,device_id,action\nu,d,a\nv,d,b\n,d,c\n"), "d//c u//a v//b");
  EXPECT_EQ(Reading("user,device_id,install_id,action\n,d,i,a\n,,j,b\n"), "d//a j//b");
  EXPECT_EQ(Reading("user_id,device_id,action\n7,1,a\n,7,b\n"), "7//a guest:7//b");
  EXPECT_THAT(ReadLogText("device_id,action\nd,a\n")->columns_taken,
              Contains(Pair("player", "device_id")));
}

TEST(GuestsTest, GoByTheirSessionUnlessPlayersShareSessions) {
  EXPECT_EQ(Reading("user,session,action\n,s,a\nu,s,b\n,t,c\n"), "t/t/c u/s/a u/s/b");
  const auto log = ReadLogText("user,session,action\nu,1,a\nv,1,b\n,2,c\n");
  EXPECT_EQ(log->rows, 2);
  EXPECT_THAT(Summary(log), HasSubstr("line 4: it has no player"));
}

TEST(GuestsTest, AMarkerIsNotAPlayerUnlessTheUserSaysSo) {
  for (const std::string marker : {"NULL", "\\N", "nan", "undefined", "(not set)", "-1"}) {
    const std::string text = "user,session,action\nu,s,a\n" + marker + ",t,b\n";
    EXPECT_THAT(Reading(text), AllOf(HasSubstr("line 3: the player is"), HasSubstr("--missing")));
    std::istringstream missing(text);
    EXPECT_EQ(Summary(ReadActionLog(missing, {.markers = {.declared = {marker}}})), "t/t/b u/s/a");
    std::istringstream literal(text);
    EXPECT_THAT(Summary(ReadActionLog(literal, {.markers = {.literal = {marker}}})),
                HasSubstr(marker + "/t/b"));
  }
  EXPECT_EQ(Reading("user,session,action\nNone,s,a\nNone,t,b\n"), "s/s/a t/t/b");
}

TEST(SessionsTest, ARowWithoutOneJoinsThePlayBeforeIt) {
  EXPECT_EQ(Reading("user,session,action,time\np,,a,1706724000\np,s,b,1706724001\n"
                    "p,-1,c,1706724002\np,s,d,1706724003\np,,e,1706824000\n"),
            "p//a p/s/b p/s/c p/s/d p//e");
}

TEST(RepeatsTest, ARowCountsOnceIfItsOrderOrIdShowsItToBeTheSame) {
  for (const char* text :
       {"user,seq,action\np,1,a\np,2,a\np,1,a\n", "user,insert_id,action\np,x,a\np,y,a\np,x,a\n"}) {
    EXPECT_EQ(Reading(text), "p//a p//a");
    EXPECT_THAT(ReadLogText(text)->notes, Contains(HasSubstr("1 row that repeated")));
  }
  EXPECT_EQ(Reading("user,time,action\np,1706724000,a\np,1706724000,a\n"), "p//a p//a");
  EXPECT_EQ(Reading("user,seq,time,action\np,1,1706724009,c\np,1,1706724000,a\np,2,1706724000,b\n"),
            "p//a p//b p//c");
}

}  // namespace
}  // namespace playvane
