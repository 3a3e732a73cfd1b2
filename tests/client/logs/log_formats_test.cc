#include <zlib.h>

#include <filesystem>
#include <random>

#include "absl/time/time.h"
#include "client/logs/log_game.h"
#include "client/logs/log_values.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::string Repeated(const std::string& text, int times) {
  return absl::StrJoin(std::vector<std::string>(times, text), "");
}

TEST(JsonLogTest, FindsNestedNamesAndKeepsDigits) {
  const std::string text =
      "\ufeff"
      R"({"event":"b","properties":{"distinct_id":123456789012345678901,"time":1706724301,"type":"x"}})"
      "\r\n\n"
      R"({"properties":{"time":1706724300,"distinct_id":123456789012345678901 },"event":" \u0061"})";
  EXPECT_EQ(Reading(text), "123456789012345678901//a 123456789012345678901//b");
  EXPECT_THAT(ReadLogText(text)->columns_taken,
              ElementsAre(Pair("action", "event"), Pair("player", "properties.distinct_id"),
                          Pair("time", "properties.time")));
  EXPECT_EQ(Reading(R"({"data":{"event":"x"},"user":{"id":"007"},"uid":null,"type":"a"})"),
            "007//a");
}

TEST(JsonLogTest, FollowsAChosenPathIntoCellsAndStrings) {
  for (const char* text : {"user,event,data\np,x,\"{\"\"a\"\": {\"\"verb\"\": \"\"talk\"\"}}\"\n",
                           R"({"user":"p","event":"x","data":{"a":{"verb":"talk"}}})",
                           R"({"user":"p","event":"x","data":"{\"a\":{\"verb\":\"talk\"}}"})"}) {
    EXPECT_EQ(Reading(text, {"action=data.a.verb"}), "p//talk") << text;
    EXPECT_THAT(Reading(text, {"action=data.verb"}),
                AllOf(HasSubstr("no column is named \"data.verb\""), HasSubstr("\"data.a.verb\"")));
  }
}

TEST(JsonLogTest, NamesWhatIsNotAnObject) {
  const std::string row = R"({"user":"p","event":"a"})";
  for (const std::string& bad : {row.substr(0, 20), row + row, std::string("[1]")}) {
    EXPECT_EQ(Reading(absl::StrCat(row, "\n\n", bad, "\n", row)),
              "line 3: it is not a JSON object");
  }
  EXPECT_EQ(Reading("# title\n" + row), "line 1: it is not a JSON object");
  EXPECT_EQ(Reading("[\n" + row + ",\nnull]"), "line 3: it is not a JSON object");
  EXPECT_THAT(Reading("[\n" + row + ",\n" + row), HasSubstr("cut short"));
}

TEST(LogColumnsTest, AColumnCountsOnceItIsFilledHoweverLate) {
  const std::string csv = "user,event,type\n" + Repeated("p,a,\n", 60'000);
  EXPECT_EQ(ReadLogText(csv)->rows, 60'000);
  EXPECT_THAT(Reading(csv + "p,a,b\n"), HasSubstr("--column action=event or --column action=type"));
  const std::string json = Repeated("{\"user\":\"p\",\"event\":\"a\"}\n", 12'000);
  EXPECT_THAT(ReadLogText(json + R"({"user":"p","event":"a","zone":"z"})")->locations,
              Contains("z"));
}

TEST(LogTimesTest, OtherRowsTellWhetherTheDayComesFirst) {
  const std::string text = "user,event,time\np,a,01/02/2024 9:00\np,b,02/01/2024 9:00 PM\n";
  EXPECT_EQ(Reading(text + "p,c,13/02/2024\n"), "p//b p//a p//c");
  EXPECT_EQ(Reading(text + "p,c,2/13/2024\n"), "p//a p//b p//c");
  EXPECT_THAT(Reading(text), HasSubstr("line 2: the time \"01/02/2024 9:00\" could have the day"));
}

TEST(LogTimesTest, AShortYearThatMayComeFirstIsNotGuessed) {
  EXPECT_EQ(Reading("user,event,time\np,b,01/02/24 9:00\np,a,31/01/24 9:00\n"), "p//a p//b");
  EXPECT_THAT(Reading("user,event,time\np,a,24/01/31 9:00\np,b,24/02/01 9:00\n"),
              HasSubstr("unless the year comes first"));
}

TEST(LogTimesTest, ARowWithoutTheTimeThatOrdersItIsBad) {
  const auto log = ReadLogText("user,event,time\np,a,2024-01-01\np,b,soon\np,c,2024-01-02\n");
  EXPECT_EQ(log->rows, 2);
  EXPECT_THAT(log->bad_row_examples, ElementsAre(HasSubstr("line 3: the time \"soon\"")));
}

TEST(LogTimesTest, IsoTimesAgreeWithAbseil) {
  std::mt19937_64 random(5);
  for (int i = 0; i < 2000; ++i) {
    const int64_t micros = static_cast<int64_t>(random() % 4'000'000'000'000'000);
    const absl::TimeZone zone = absl::FixedTimeZone((static_cast<int>(random() % 49) - 24) * 1800);
    const std::string text = absl::FormatTime(absl::FromUnixMicros(micros), zone);
    EXPECT_EQ(ParseLogTime(text).value_or(LogTime{}).micros, micros) << text;
  }
  EXPECT_FALSE(ParseLogTime("2023-02-29T10:00:00Z"));
}

TEST(LogTypesTest, EditsApplyToActionsAndOffersAndScenesFollow) {
  const ActionLog log =
      ReadLogText(
          "user,session,event,zone,available\n"
          "p,s,Hit,x,hit|talk|ping\np,s,ping,,\np,t,talk,x,talk\n"
          "p,s,kick,X,\"[\"\"TALK\"\", \"\"kick\"\"]\"\np,s,talk,y,kick; talk\np,s,talk,y,sing\n",
          {}, *TypeEdits::Parse({"PING"}, {"fight=hit, kick"}))
          .value();
  EXPECT_EQ(Summary(log), "p/s/fight p/t/talk p/s/fight p/s/talk p/s/talk");
  std::vector<std::string> scenes;
  for (const LoggedAction& action : log.players[0].actions) {
    scenes.push_back(action.starts_scene ? absl::StrJoin(log.offers[action.offer], "+") : "");
  }
  EXPECT_THAT(scenes, ElementsAre("fight+talk", "talk", "", "fight+talk", "sing"));
  EXPECT_THAT(log.notes, Contains("--ignore left out 1 row."));

  const v1::Game game = GameOfLog(log, {"TALK", "sing"}).value();
  EXPECT_THAT(game.action_types(), ElementsAre("fight"));
  EXPECT_THAT(game.neutral_types(), ElementsAre("talk", "sing"));
  EXPECT_THAT(std::string(GameOfLog(log, {"tlak"}).status().message()),
              HasSubstr("whose types are \"talk\", \"fight\""));
}

TEST(LogTypesTest, RefusesFlagsThatCannotBeMeant) {
  for (const auto& merges :
       std::vector<std::vector<std::string>>{{"a"}, {"=a"}, {"x=a", "y=a"}, {"x=a", "y=x"}}) {
    EXPECT_FALSE(TypeEdits::Parse({}, merges).ok()) << merges[0];
  }
  EXPECT_EQ(Summary(ReadLogText("user,event\np,a\n", {}, *TypeEdits::Parse({"b"}, {}))),
            "--ignore \"b\" is not in the log, whose types are \"a\"");
}

class LogFilesTest : public testing::Test {
 protected:
  std::string Gzip(const std::string& name, const std::string& text) {
    std::string path = files_.Write(name, "");
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return path;
  }

  TempDir files_;
};

TEST_F(LogFilesTest, APlayerSpansFilesOfDifferentFormats) {
  const std::string csv = files_.Write("a.csv", "user;seq;event\np;3;c\np;1;a\n");
  const std::string row = "{\"user_id\":\"p\",\"seq\":2,\"event\":\"b\"}\n";
  const auto log = ReadActionLogFiles({csv, Gzip("b.gz", row)}, {});
  EXPECT_EQ(Summary(log), "p//a p//b p//c");
  EXPECT_THAT(log->columns_taken, Contains(Pair("player", "user or user_id")));

  const std::string bad = Gzip("c.gz", row + "{\n");
  EXPECT_EQ(Summary(ReadActionLogFiles({csv, bad}, {})),
            "line 2 of " + bad + ": it is not a JSON object");
  const auto unordered = ReadActionLogFiles({csv, files_.Write("d.csv", "user,type\np,d\n")}, {});
  EXPECT_EQ(Summary(unordered), "p//c p//a p//d");
  EXPECT_THAT(unordered->notes, ElementsAre(HasSubstr("There is no order column in")));
}

TEST_F(LogFilesTest, AFileThatCannotBeReadWholeIsAnError) {
  const std::string path = Gzip("a.gz", "user,event\n" + Repeated("p,a\n", 100'000));
  EXPECT_EQ(ReadActionLogFiles({path}, {})->rows, 100'000);
  EXPECT_THAT(Summary(ReadActionLogFiles({path, path}, {})), HasSubstr("named twice"));
  EXPECT_THAT(Summary(ReadActionLogFiles({path + "x"}, {})), HasSubstr("a.gzx: No such file"));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 4);
  EXPECT_THAT(Summary(ReadActionLogFiles({path}, {})),
              HasSubstr("a.gz: the gzip data is cut short"));
}

}  // namespace
}  // namespace playvane
