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

  // Each day's count for each favourite is the length of its list.
  void ExpectDaysEqualLists(const std::string& label = "") {
    const std::string labelled = absl::StrCat("label: '", label, "' ");
    const v1::GetSummaryResponse summary = SummaryNow(rig_, labelled + "by_day: true");
    ASSERT_GT(summary.days_size(), 0);
    for (const v1::Day& day : summary.days()) {
      uint64_t players = 0;
      for (const v1::NameCount& favorite : day.favorites()) {
        players += favorite.count();
        EXPECT_EQ(WhoLiked(favorite.name(), day.date(), labelled).count(), favorite.count())
            << day.date() << " " << favorite.name() << " " << label;
      }
      EXPECT_EQ(players, day.totals().players()) << day.date() << " " << label;
    }
  }

  v1::ListCount WhoLiked(const std::string& type, const std::string& date,
                         const std::string& more = "") {
    const auto request = FromText<v1::ListPlayersRequest>(
        absl::StrCat("game: 'town' count: true segment {", more, "favorite_then: '", type,
                     "' played {since: '", date, "' until: '", date, "'}}"));
    return rig_.queries().ListPlayers(request).value().total();
  }

  // A session of 150 actions of one type, which makes it their favourite.
  void PlayOnly(const std::string& player, const std::string& type, const std::string& on = "pc") {
    std::vector<v1::Event> events = Actions(type, 150);
    events.insert(events.begin(),
                  FromText<v1::Event>("start {labels {key: 'on' value: '" + on + "'}}"));
    rig_.Send(Entry(player, absl::StrCat(++sessions_), 1, events));
    ASSERT_TRUE(rig_.engine().Checkpoint().ok());
  }

  int sessions_ = 0;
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

TEST_F(SummaryTest, AShiftCountsWhereItWasNoticedWhereverItIsConfirmed) {
  uint64_t seq = rig_.Send(Entry("p", "s", 1, Actions("talk", 100))).next_seq();
  v1::Event action = ActionEvent("read");
  action.mutable_action()->set_location("mill");
  while (rig_.Player("p")->phase() != v1::PHASE_RECOVERING && seq < 200)
    rig_.Send(Entry("p", "s", seq++, {action}));
  ASSERT_TRUE(rig_.engine().Checkpoint().ok());
  rig_.Crash();
  action.mutable_action()->set_location("cave");
  rig_.Send(Entry("p", "s", seq, std::vector(60, action)));
  EXPECT_EQ(Listed(SummaryNow(rig_).confirmed_locations()), "mill1 ");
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
  ExpectDaysEqualLists();
}

TEST_F(SummaryTest, FavoritesAgreeWithTheListsOnceATypeIsDropped) {
  PlayShiftAt("p", "cave", "talk", "read");
  PlayOnly("q", "talk");
  ASSERT_TRUE(rig_.Put(FromText<v1::Game>("id: 'town' action_types: ['talk', 'eat']")).ok());

  EXPECT_EQ(Listed(SummaryNow(rig_).favorites()), "talk2 ");
  const auto styles = rig_.queries().GetStyles(FromText<v1::GetStylesRequest>("game: 'town'"));
  EXPECT_EQ(Listed(styles.value().favorites()), "talk2 ");
  const auto list =
      rig_.queries().ListPlayers(FromText<v1::ListPlayersRequest>("game: 'town' favorite: 'talk'"));
  EXPECT_EQ(list.value().players_size(), 2);
  // The day keeps the type.
  EXPECT_EQ(WhoLiked("read", "2027-01-15").count(), 1);
  ExpectDaysEqualLists();
}

TEST_F(SummaryTest, EachDaysFavoritesEqualTheirListsThroughShiftsAndALink) {
  const std::vector<std::string> types = {"talk", "read", "eat"};
  for (int day = 0; day < 6; ++day) {
    PlayOnly("steady", "talk");
    PlayOnly("fickle", types[day % 3], "phone");
    if (day == 2) PlayOnly("fickle", "talk");
    if (day != 1) PlayOnly("account", "read");
    if (day != 3) PlayOnly("guest", "eat", day % 2 == 0 ? "phone" : "pc");
    rig_.Advance(absl::Hours(24));
  }
  EXPECT_EQ(Listed(SummaryNow(rig_, "by_day: true").days(2).favorites()), "talk2 read1 eat1 ");
  const auto link = Naming<v1::LinkPlayerRequest>("account", "guest_id: 'guest'");
  ASSERT_TRUE(
      Call<v1::LinkPlayerResponse>([&](auto reply) { rig_.engine().LinkPlayer(link, reply); })
          .get()
          .ok());
  PlayOnly("account", "read");
  rig_.Crash();

  const v1::GetSummaryResponse summary = SummaryNow(rig_, "by_day: true");
  EXPECT_EQ(Listed(summary.days(1).favorites()), "talk1 read1 eat1 ");
  EXPECT_EQ(Listed(summary.days(2).favorites()), "talk2 read1 ");
  for (const char* label : {"", "on=pc", "on=phone"}) ExpectDaysEqualLists(label);
}

TEST_F(SummaryTest, UnderALabelANewPlayerIsNewToTheGame) {
  const auto expect = [&](const std::string& on, const std::string& span, uint64_t players,
                          uint64_t new_players) {
    const std::string label = "label: 'on=" + on + "' ";
    SCOPED_TRACE(label + span);
    const v1::Totals totals = SummaryNow(rig_, label + span).totals();
    EXPECT_EQ(totals.players(), players);
    EXPECT_EQ(totals.new_players(), new_players);
    const auto list = rig_.queries().ListPlayers(FromText<v1::ListPlayersRequest>(
        "game: 'town' segment {" + label + "first_seen {" + span + "}}"));
    EXPECT_EQ(list.value().players_size(), new_players);
  };
  for (const char* player : {"old", "guest"}) PlayOnly(player, "talk", "pc");
  rig_.Advance(absl::Hours(48));
  for (const char* player : {"old", "account", "newcomer"}) PlayOnly(player, "talk", "phone");
  expect("pc", "", 2, 2);
  expect("phone", "", 3, 2);
  expect("phone", "since: '2027-01-17'", 3, 2);
  EXPECT_EQ(SummaryNow(rig_, "label: 'on=phone' by_day: true").days(0).totals().new_players(), 2);

  // The account turns out to have begun two days earlier, as the guest.
  const auto link = Naming<v1::LinkPlayerRequest>("account", "guest_id: 'guest'");
  ASSERT_TRUE(
      Call<v1::LinkPlayerResponse>([&](auto reply) { rig_.engine().LinkPlayer(link, reply); })
          .get()
          .ok());
  rig_.Crash();
  expect("pc", "", 2, 2);
  expect("phone", "", 3, 1);
  expect("phone", "since: '2027-01-17'", 3, 1);
}

TEST_F(SummaryTest, AListSaysWhenAFavoriteIsTooOldToBeRemembered) {
  for (int day = 0; day < 65; ++day) {
    PlayOnly("fickle", day % 2 == 0 ? "talk" : "read");
    rig_.Advance(absl::Hours(24));
  }
  EXPECT_EQ(WhoLiked("talk", "2027-01-15").ShortDebugString(), "at_least: true");
  EXPECT_EQ(WhoLiked("read", "2027-01-16").ShortDebugString(), "count: 1");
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
