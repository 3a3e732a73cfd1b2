// A date or a time selects the same play in every command.
#include "nlohmann/json.hpp"
#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::HasSubstr;

class DatesTest : public ConsoleTest {
 protected:
  // A new player shifts at each time.
  void PlayAt(const std::vector<std::string>& times) {
    SetClock(times.front());
    Define("g");
    for (const std::string& time : times) {
      SetClock(time);
      Send("p" + time, "s", Turns("talk", 150));
      Send("p" + time, "s", Turns("read", 60));
      Checkpoint();
    }
  }

  nlohmann::json Json(std::vector<std::string> command, const std::vector<std::string>& flags) {
    command.insert(command.end(), flags.begin(), flags.end());
    command.emplace_back("--json");
    return nlohmann::json::parse(Out(command));
  }

  void ExpectInLists(const std::vector<std::string>& flags, size_t count) {
    for (const char* list : {"players", "sessions", "shifts"}) {
      EXPECT_EQ(Json({list}, flags)[list].size(), count) << list << testing::PrintToString(flags);
    }
  }

  // For a span that holds whole days of play, since some of these count by the day.
  void ExpectEverywhere(const std::vector<std::string>& flags, size_t count) {
    SCOPED_TRACE(testing::PrintToString(flags));
    ExpectInLists(flags, count);
    EXPECT_EQ(Json({"game", "summary"}, flags)["totals"]["players"], std::to_string(count));
    EXPECT_EQ(Json({"styles"}, flags)["players"], std::to_string(count));
    for (const std::string prefix : {"played-", "last-seen-", "shifted-"}) {
      std::vector<std::string> own = flags;
      for (size_t i = 0; i < own.size(); i += 2) own[i].insert(2, prefix);
      EXPECT_EQ(Json({"players"}, own)["players"].size(), count) << prefix;
    }
  }
};

TEST_F(DatesTest, ADateInUntilIncludesThatDayInUtc) {
  PlayAt({"2026-05-30T23:59:59.999Z", "2026-05-31T00:00:00Z", "2026-05-31T23:59:59.999Z",
          "2026-06-01T00:00:00Z"});
  ExpectEverywhere({"--until", "2026-05-31"}, 3);
  ExpectEverywhere({"--since", "2026-05-31", "--until", "2026-05-31"}, 2);
  ExpectEverywhere({"--until", "2026-05-31T00:00:00Z"}, 1);
  ExpectEverywhere({"--since", "31 May 2026", "--until", "9999-12-31"}, 3);
  for (const char* date : {"May 31, 2026", "2026/05/31", "31.05.2026", " 2026-05-31 "}) {
    ExpectInLists({"--until", date}, 3);
  }
  for (const char* midnight : {"2026-05-31 00:00", "2026-05-31T02:00:00+02:00", "1780185600"}) {
    ExpectInLists({"--until", midnight}, 1);
  }
  EXPECT_THAT(Out({"shifts", "--follow", "--limit", "1", "--outcome", "confirmed", "--since",
                   "2026-05-31T12:00:00Z", "--until", "2026-05-31"}),
              HasSubstr("p2026-05-31T23"));
  EXPECT_THAT(Out({"game", "summary", "--since", "2026-05-30T18:00:00Z", "--until",
                   "2026-06-01T00:00:00Z"}),
              HasSubstr("Game g, since 2026-05-30, until 2026-05-31\n"));
}

TEST_F(DatesTest, ATimeAgoCountsDaysAndWeeks) {
  std::vector<std::string> times;
  for (const int days : {20, 10, 4}) {
    times.push_back(absl::FormatTime(absl::Now() - absl::Hours(24) * days, absl::UTCTimeZone()));
  }
  PlayAt(times);
  ExpectEverywhere({"--since", "7d"}, 1);
  ExpectEverywhere({"--since", "2w", "--until", "1w"}, 1);
  ExpectEverywhere({"--until", "yesterday"}, 3);
  ExpectInLists({"--since", "1w2d25h"}, 2);
  ExpectInLists({"--since", "3.5d"}, 0);
  ExpectInLists({"--since", "today"}, 0);
  ExpectInLists({"--since", "99999999999999w"}, 3);
}

TEST_F(DatesTest, ABadSpanNamesItsFlag) {
  Define("g");
  for (const char* text : {"7", "d", "7dd", "-7d", "1d-1h", "01/02/2026", "2026-02-30", " "}) {
    EXPECT_THAT(Try({"game", "summary", absl::StrCat("--until=", text)}).err,
                HasSubstr(absl::StrCat("--until \"", text, "\" is not a date")));
  }
  EXPECT_THAT(Try({"players", "--played-since", "soon"}).err, HasSubstr("--played-since \"soon\""));
  EXPECT_THAT(Try({"shifts", "--since", "2026-06-01", "--until", "2026-05-31"}).err,
              HasSubstr("--since (2026-06-01) must come before --until (2026-05-31)"));
}

}  // namespace
}  // namespace playvane
