// What a summary says of a game with a past.
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

class SummaryTest : public testing::Test {
 protected:
  // 100 actions of one type and 60 of another.
  void PlayShiftAt(const std::string& player, const std::string& location, const std::string& from,
                   const std::string& to) {
    std::vector<v1::Event> events = Actions(from, 100);
    events.resize(160, ActionEvent(to));
    for (v1::Event& event : events) event.mutable_action()->set_location(location);
    rig_.Send(Entry(player, "s", 1, events));
  }

  static std::string Listed(const google::protobuf::RepeatedPtrField<v1::NameCount>& counts) {
    std::string text;
    for (const v1::NameCount& each : counts) absl::StrAppend(&text, each.name(), each.count(), " ");
    return text;
  }

  Rig rig_{{.timed_checkpoints = false, .background_fits = false},
           FromText<v1::Game>(R"(id: "town" action_types: ["talk", "read", "eat"]
                                 distractions { id: "map" type: "eat" }
                                 content { id: "inn" types { key: "eat" value: 1 } })")};
};

TEST_F(SummaryTest, OnlyConfirmedShiftsCountWhereShiftsHappen) {
  PlayShiftAt("p", "cave", "talk", "read");
  rig_.Advance(absl::Hours(24));
  PlayShiftAt("q", "cave", "talk", "read");
  // One action at a time, so that the play can go back as soon as there is an alarm.
  uint64_t seq = rig_.Send(Entry("r", "s", 1, Actions("talk", 100))).next_seq();
  v1::Event stray = ActionEvent("read");
  stray.mutable_action()->set_location("mill");
  while (rig_.Player("r")->phase() != v1::PHASE_RECOVERING && seq < 200)
    rig_.Send(Entry("r", "s", seq++, {stray}));
  rig_.Send(Entry("r", "s", seq, Actions("talk", 200)));
  rig_.Crash();

  const v1::GetSummaryResponse summary = SummaryNow(rig_);
  EXPECT_EQ(summary.totals().confirmed(), 2);
  EXPECT_EQ(Listed(summary.shift_locations()), "cave2 mill1 ");
  EXPECT_EQ(Listed(summary.confirmed_locations()), "cave2 ");
  EXPECT_EQ(Listed(SummaryNow(rig_, "since: '2027-01-16'").confirmed_locations()), "cave1 ");
}

TEST_F(SummaryTest, ARenamedTypeHasOneNameInEveryCount) {
  PlayShiftAt("p", "cave", "talk", "read");
  ASSERT_TRUE(rig_.engine().Checkpoint().ok());
  ASSERT_TRUE(rig_.Put(FromText<v1::Game>(R"(id: "town" action_types: ["talk", "study", "eat"]
                                             type_aliases { key: "read" value: "study" })"))
                  .ok());
  PlayShiftAt("q", "cave", "talk", "study");

  const v1::GetSummaryResponse summary = SummaryNow(rig_, "by_day: true");
  ASSERT_EQ(summary.flows_size(), 1);
  EXPECT_EQ(summary.flows(0).ShortDebugString(), R"(from_type: "talk" to_type: "study" count: 2)");
  EXPECT_EQ(Listed(summary.favorites()), "study2 ");
  EXPECT_EQ(Listed(summary.days(0).favorites()), "study2 ");
  EXPECT_EQ(Listed(SummaryNow(rig_, "since: '2027-01-15'").favorites()), "study2 ");
}

TEST_F(SummaryTest, EachDayHasItsOwnTakeRates) {
  const auto scene = FromText<v1::Event>("scene { placed: 'map' content: 'inn' }");
  const auto take = FromText<v1::Event>("action { type: 'eat' distraction: 'map' content: 'inn' }");
  const auto start = FromText<v1::Event>("start { labels { key: 'on' value: 'pc' } }");
  rig_.Send(Entry("p", "first", 1, {scene, take, scene, scene}));
  rig_.Advance(absl::Hours(24));
  rig_.Send(Entry("p", "second", 1, {start, scene, ActionEvent("eat", "map")}));
  rig_.Crash();

  const auto uses = [&](const std::string& more) {
    std::vector<std::array<uint64_t, 4>> days;
    const v1::GetSummaryResponse summary = SummaryNow(rig_, "by_day: true " + more);
    for (const v1::Day& day : summary.days())
      days.push_back({day.placed(), day.taken(), day.content_shown(), day.content_taken()});
    return days;
  };
  using Uses = std::vector<std::array<uint64_t, 4>>;
  EXPECT_EQ(uses(""), (Uses{{3, 1, 3, 1}, {1, 1, 1, 0}}));
  EXPECT_EQ(uses("label: 'on=pc'"), (Uses{{1, 1, 1, 0}}));
}

TEST_F(SummaryTest, SessionsThatAPlayerHasLeftUnendedDoNotStayLive) {
  for (int session = 0; session < 12; ++session)
    rig_.Send(Entry("p", absl::StrCat(session), 1, Actions("talk", 3)));
  rig_.Send(Entry("resting", "s", 1, Actions("talk", 3)));
  const auto live_after = [&](absl::Duration silence) {
    rig_.Advance(silence);
    EXPECT_TRUE(rig_.engine().Sweep().ok());
    return TotalsNow(rig_).live_sessions();
  };
  EXPECT_EQ(live_after(absl::Minutes(1)), 13);
  EXPECT_EQ(live_after(absl::Seconds(1)), 2);
  EXPECT_EQ(rig_.Session("p", "11").session().status(), v1::SESSION_STATUS_LIVE);

  // A log that has grown can still add to any of them.
  EXPECT_EQ(rig_.Send(Entry("p", "3", 4, Actions("talk", 1))).next_seq(), 5);
  EXPECT_EQ(live_after(absl::Minutes(2)), 2);
  EXPECT_EQ(rig_.Session("p", "3").session().status(), v1::SESSION_STATUS_LIVE);
}

}  // namespace
}  // namespace playvane
