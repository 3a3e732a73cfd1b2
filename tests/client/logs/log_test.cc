#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/csv_parser.h"
#include "base/text/quoting.h"
#include "client/logs/action_log.h"
#include "client/logs/log_values.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kCleanLog =
    "player_id,session_id,seq,action\n007,b,0,talk\n007,a,1,read\n7,a,0,look\n";

TEST(LogTest, FilesAsPeopleSaveThemReadLikeACleanOne) {
  for (const std::string& text : std::vector<std::string>{
           kCleanLog,
           absl::StrReplaceAll(kCleanLog, {{",", ";"}}),
           absl::StrReplaceAll(kCleanLog, {{",", "\t"}}),
           absl::StrReplaceAll(kCleanLog, {{",", "|"}}),
           absl::StrReplaceAll(kCleanLog, {{",", " , "}}),
           absl::StrReplaceAll(kCleanLog, {{"talk", "\" talk\u00a0\""}}),
           absl::StrReplaceAll(kCleanLog, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(kCleanLog, {{"\n", "\r"}}),
           absl::StrReplaceAll(kCleanLog, {{"\n", ",,\n\n,,,\n"}}),
           absl::StrReplaceAll(kCleanLog, {{"player_id", "UserID"}, {"action", "Event Name"}}),
           absl::StrReplaceAll(kCleanLog, {{",0,", ",0.0,"}, {",1,", ",\"1,000\","}}),
           absl::StrReplaceAll(kCleanLog, {{",0,", ",9E+00,"}, {",1,", ",1\u00a0000,"}}),
           absl::StrCat("\ufeff", kCleanLog),
           absl::StrCat("sep=,\nThe \"town\" log; player, action and more\n\n", kCleanLog),
           absl::StrCat(kCleanLog, "\ufeffplayer_id,session_id,seq,action\n"),
           "seq,action,session,user,note\n0,look,a,7,\"two\nlines\"\n1,read,a,007\n0,talk,b,007,x",
       }) {
    EXPECT_EQ(Reading(text), "007/b/talk 007/a/read 7/a/look") << text;
  }
}

TEST(LogTest, ShuffledRowsAcrossManyBlocksReadTheSame) {
  std::mt19937 random(3);
  std::vector<std::string> rows;
  for (int i = 0; i < 8000; ++i) {
    rows.push_back(absl::StrCat("p", random() % 9, ",s", random() % 4, ",", i, ",\"a,\r\n",
                                random() % 50, "\"\r\n"));
  }
  const auto read = [&] {
    return Reading("player,session,seq,action\r\n" + absl::StrJoin(rows, ""));
  };
  const std::string clean = read();
  EXPECT_EQ(std::ranges::count(clean, ','), 8000);
  std::ranges::shuffle(rows, random);
  EXPECT_EQ(read(), clean);
}

TEST(LogTest, NeedsOnlyAnActionAndAPlayerOrSession) {
  EXPECT_EQ(Reading("user,type\np,talk\np,read\n"), "p//talk p//read");
  EXPECT_EQ(Reading("session,type\n23000213512143301,talk\n"),
            "23000213512143301/23000213512143301/talk");
  const std::string empty_players = "\tuser_id\tsession_id\tevent\n0\t\ts\ttalk\n";
  EXPECT_EQ(Reading(empty_players), "s/s/talk");
  EXPECT_THAT(ReadLogText(empty_players)->notes, ElementsAre(HasSubstr("\"user_id\", is empty")));
}

TEST(LogTest, LetterCaseMergesTypesAndNotIds) {
  const std::string text = "user,type\np,TALK\nP,Read\np,talk\np,Read\np,read\n";
  EXPECT_EQ(Reading(text), "P//Read p//talk p//talk p//Read p//Read");
  EXPECT_THAT(ReadLogText(text)->notes, ElementsAre(HasSubstr("letter case")));
}

TEST(LogTest, AnOrderThatStartsAgainKeepsSessionsWhole) {
  EXPECT_EQ(Reading("player,session,seq,action\np,z,2,b\np,y,1,c\np,z,1,a\n"), "p/z/a p/z/b p/y/c");
  EXPECT_EQ(Reading("player,session,seq,action,time\np,z,1,b,2024-01-02\np,y,1,a,2024-01-01\n"),
            "p/y/a p/z/b");
}

TEST(LogTest, WithoutAnOrderColumnTimeDecides) {
  EXPECT_EQ(Reading("player,time,action\np,2024-01-31 10:00,b\np,2024-01-31T10:30:00+01:00,a\n"
                    "p,2024-01-31 10:00,c\n"),
            "p//a p//b p//c");
  EXPECT_EQ(Reading("player,session,time,action\np,x,9.5,b\np,x,3,a\np,y,1,c\n"),
            "p/x/a p/x/b p/y/c");
}

TEST(LogTest, ReadsUsualSpellingsOfOneTime) {
  for (const char* text :
       {"2024-01-31T18:05:00Z", "2024-01-31 18:05:00.000", "2024-01-31 19:05:00+01:00",
        "2024-01-31 18:05:00 UTC", "2024/01/31 18:05", "31.01.2024 18:05", "31 Jan 2024 18:05",
        "Jan 31, 2024 18:05", "1706724300", "1706724300000", "1706724300000000"}) {
    EXPECT_EQ(ParseLogTime(text).value_or(LogTime{}).micros, 1706724300000000) << text;
  }
  for (const char* text :
       {"01/02/2024", "01.02.24", "2024-02-30", "nan", "inf", "-1", "infinite-past"}) {
    EXPECT_FALSE(ParseLogTime(text)) << text;
  }
}

TEST(LogTest, AnUnreadableTimeMattersOnlyIfItDecidesTheOrder) {
  const std::string text = "player,seq,time,action\np,1,01/02/2024,talk\n";
  EXPECT_THAT(ReadLogText(text)->notes, ElementsAre(HasSubstr("line 2: the time \"01/02/2024\"")));
  EXPECT_THAT(Reading(text, {"order="}), AllOf(HasSubstr("line 2"), HasSubstr("--column time=")));
  EXPECT_EQ(Reading(text, {"order=", "time="}), "p//talk");
}

TEST(LogTest, AsksWhichColumnIsMeant) {
  const std::string text = "title\nplayer,event,type\np,talk,x\n";
  EXPECT_THAT(Reading(text),
              HasSubstr("line 2: columns \"event\" and \"type\" could both be the "
                        "action; choose with --column action=event or --column action=type"));
  EXPECT_EQ(Reading(text, {"action=EVENT"}), "p//talk");
  EXPECT_EQ(Reading(text, {"session=type"}), "p/x/talk");
  EXPECT_THAT(Reading(text, {"action=verb"}), HasSubstr("line 2: no column is named \"verb\""));
  EXPECT_THAT(Reading(text, {"verb"}), HasSubstr("ROLE=NAME"));
}

TEST(LogTest, NamesTheLineAndTheCause) {
  const std::string head = "title\r\nplayer,seq,action\r\n\r\np,1,\"a\r\nb\"\r\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "no header"},
           {"player;verb\np;talk\n", "line 1: no column has a usual name for the action"},
           {"who,action\np,talk\n", "line 1: no column has a usual name for the player"},
           {std::string("p\0l\0", 4), "--encoding utf-16le"},
           {head + "p,2,\r\n", "line 6: the action is empty"},
           {head + ",2,a\r\n", "line 6: it has no player"},
           {head + "p,2.5,a\r\n", "line 6: the order \"2.5\" is not a whole number"},
           {head + "p,,a\r\n", "line 6: the order is empty"},
           {"player,seq,action\np,,a\np,1,b\n", "line 2: the order is empty"},
           {head + "p,1,a\r\n", "line 4 and line 6: player \"p\" has \"seq\" 1 twice"},
           {head + "p,2,a,b\r\n", "line 6: it has 4 cells, and the header has 3"},
           {head + "p,2,caf\xe9\r\n", "line 6: the text is not UTF-8"},
           {head + "2.30002E+16,2,a\r\n", "line 6: the id \"2.30002E+16\" was rounded"},
           {head + "p,2,\"5,\" nail\r\n", "line 6: a quote is out of place"},
           {head + "p,2,\"a\r\np,3,b\r\n", "line 6: a quote is never closed"},
       }) {
    EXPECT_THAT(Reading(text), HasSubstr(message));
  }
  EXPECT_THAT(Reading(head + "p,2," + std::string(CsvParser::kMaxCellBytes + 1, 'x')),
              HasSubstr("line 6: a cell is longer than 16 MiB"));
}

TEST(LogTest, CountsEveryBadRowAndKeepsTheRest) {
  std::string text = "player,action\np,talk\n";
  for (int i = 0; i < 25; ++i) text += "p,\n";
  const absl::StatusOr<ActionLog> log = ReadLogText(text);
  ASSERT_TRUE(log.ok());
  EXPECT_EQ(log->rows, 1);
  EXPECT_EQ(log->bad_rows, 25);
  EXPECT_EQ(log->bad_row_examples.size(), 10);
}

TEST(LogTest, TextCannotDriveATerminal) {
  EXPECT_EQ(Printable("é\x1b[2J\n\u009b\xff"), "é\\033[2J\\n\\302\\233\ufffd");
}

}  // namespace
}  // namespace playvane
