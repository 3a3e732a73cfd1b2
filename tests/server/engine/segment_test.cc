#include <map>
#include <random>
#include <set>

#include "absl/time/civil_time.h"
#include "server/games/limits.h"
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

class SegmentTest : public testing::Test {
 protected:
  using Ids = std::vector<std::string>;

  // The rig's clock starts at 08:00 on day 0.
  static std::string Date(int day) {
    return absl::FormatCivilTime(absl::CivilDay(2027, 1, 15) + day);
  }
  static std::string Dates(int first, int last) {
    return absl::StrCat("since: '", Date(first), "' until: '", Date(last), "' ");
  }
  static std::string Times(int first, int last) {
    const int64_t day_zero = 1'800'000'000 / 86'400;
    return absl::StrCat("since {seconds: ", (day_zero + first) * 86'400,
                        "} until {seconds: ", (day_zero + last + 1) * 86'400, "} ");
  }

  // Every page, merged. The count must be that of the rows.
  template <typename Request, typename Response, typename Size>
  Response Whole(absl::StatusOr<Response> (Queries::*list)(const Request&), const std::string& more,
                 Size size) {
    EXPECT_TRUE(rig_.engine().Checkpoint().ok());
    auto request = FromText<Request>("game: 'town' count: true " + more);
    Response all;
    do {
      const Response page = (rig_.queries().*list)(request).value();
      request.set_page_token(page.next_page_token());
      request.set_count(false);
      all.MergeFrom(page);
    } while (!request.page_token().empty());
    EXPECT_EQ(all.total().count(), (all.*size)()) << more;
    return all;
  }
  v1::ListPlayersResponse Players(const std::string& more = "") {
    return Whole(&Queries::ListPlayers, more, &v1::ListPlayersResponse::players_size);
  }
  v1::ListShiftsResponse Shifts(const std::string& more = "") {
    return Whole(&Queries::ListShifts, more, &v1::ListShiftsResponse::shifts_size);
  }
  v1::ListSessionsResponse Sessions(const std::string& more = "") {
    return Whole(&Queries::ListSessions, more, &v1::ListSessionsResponse::sessions_size);
  }
  Ids IdsOf(const std::string& more) {
    const v1::ListPlayersResponse list = Players(more);
    Ids ids;
    for (const v1::PlayerEntry& entry : list.players()) ids.push_back(entry.player_id());
    return ids;
  }
  v1::GetStylesResponse Styles(const std::string& more = "") {
    EXPECT_TRUE(rig_.engine().Checkpoint().ok());
    return rig_.queries().GetStyles(FromText<v1::GetStylesRequest>("game: 'town' " + more)).value();
  }
  absl::StatusOr<v1::ListPlayersResponse> OnePage(const std::string& more) {
    return rig_.queries().ListPlayers(FromText<v1::ListPlayersRequest>("game: 'town' " + more));
  }

  // Goes on with the session, which is opened if it is new.
  void Play(const std::string& player, const std::string& session, std::vector<v1::Event> events,
            const std::string& build = "1") {
    uint64_t& sent = sent_[{player, session}];
    if (sent == 0)
      events.insert(events.begin(),
                    FromText<v1::Event>("start {labels {key: 'build' value: '" + build + "'}}"));
    rig_.Send(Entry(player, session, sent + 1, events));
    sent += events.size();
    rig_.Advance(absl::Milliseconds(1));
  }
  void Link(const std::string& guest, const std::string& account) {
    const auto request = Naming<v1::LinkPlayerRequest>(account, "guest_id: '" + guest + "'");
    ASSERT_TRUE(
        Call<v1::LinkPlayerResponse>([&](auto reply) { rig_.engine().LinkPlayer(request, reply); })
            .get()
            .ok());
  }
  // 16 players for each of three types, of whom every fourth shifts to the next.
  void PlayThreeCrowds() {
    const Ids types = {"talk", "read", "eat"};
    for (int i = 0; i < 48; ++i) {
      Play(absl::StrCat("p", i), "s", Actions(types[i % 3], 100 + i));
      if (i % 4 == 0) Play(absl::StrCat("p", i), "s", Actions(types[(i + 1) % 3], 60));
    }
  }
  // The overview, the list, the filter and each player's own page.
  void ExpectFavorites(const std::map<std::string, uint64_t>& expected) {
    std::map<std::string, uint64_t> counted;
    const v1::GetStylesResponse styles = Styles();
    for (const v1::NameCount& favorite : styles.favorites()) {
      counted[favorite.name()] = favorite.count();
      EXPECT_EQ(Players("favorite: '" + favorite.name() + "'").players_size(), favorite.count());
    }
    EXPECT_EQ(counted, expected);
    std::map<std::string, uint64_t> listed;
    const v1::ListPlayersResponse all = Players();
    for (const v1::PlayerEntry& entry : all.players()) {
      EXPECT_EQ(rig_.Player(entry.player_id())->favorite(), entry.model().favorite());
      if (!entry.model().favorite().empty()) ++listed[entry.model().favorite()];
    }
    EXPECT_EQ(listed, expected);
  }
  static v1::Game Town(const std::string& types) {
    return FromText<v1::Game>("id: 'town' neutral_types: 'move' " + types);
  }

  Rig rig_{{.timed_checkpoints = false, .background_fits = false}};
  std::map<std::pair<std::string, std::string>, uint64_t> sent_;
};

class SegmentSeedTest : public SegmentTest, public testing::WithParamInterface<int> {};

TEST_P(SegmentSeedTest, EveryCountInTheSummaryEqualsItsList) {
  constexpr int kDays = 9;
  std::mt19937 random(GetParam());
  const Ids types = {"look", "talk", "read", "eat"};
  rig_.Send(Entry("tester", "s", 1, {FromText<v1::Event>("start {test_player: true}")}));
  sent_[{"tester", "s"}] = 1;
  std::map<std::string, std::string> sessions = {{"tester", "s"}};
  for (int day = 0; day < kDays; ++day) {
    // The first four are guests, who take turns with their accounts until they are linked.
    const int first_player = day <= 5 ? 0 : 4;
    for (int visit = 0; visit < 9; ++visit) {
      const std::string player =
          visit == 0 ? "tester" : absl::StrCat("p", first_player + random() % (10 + day));
      // Half of the visits go on with a session from an earlier day.
      std::string& session = sessions[player];
      if (session.empty() || random() % 2 == 0) session = absl::StrCat("s", day, "-", visit);
      std::vector<v1::Event> events = Actions(types[random() % 4], 10 + random() % 70);
      const std::string place = std::vector{"", "inn", "road"}[random() % 3];
      for (v1::Event& event : events) event.mutable_action()->set_location(place);
      Play(player, session, events, absl::StrCat(random() % 2));
    }
    for (int guest = 0; day == 5 && guest < 4; ++guest) {
      const std::string id = absl::StrCat("p", guest);
      if (sessions.contains(id)) Link(id, guest == 0 ? "new" : absl::StrCat("p", 4 + guest));
    }
    if (day == 3) rig_.Crash();
    rig_.Advance(absl::Hours(24));
  }
  ASSERT_GT(TotalsNow(rig_).confirmed(), 5);

  for (int round = 0; round < 24; ++round) {
    const int first = static_cast<int>(random() % kDays);
    const int last = first + static_cast<int>(random() % 4);
    const std::string label = round % 3 == 2 ? "" : absl::StrCat("label: 'build=", round % 3, "' ");
    const std::string dates = round < 3 ? "" : Dates(first, last);
    const std::string rows = label + (round < 3 ? "" : Times(first, last));
    SCOPED_TRACE(label + dates);
    const v1::GetSummaryResponse summary = SummaryNow(rig_, label + dates);
    const v1::Totals& totals = summary.totals();
    const auto players = [&](const char* field) {
      return Players(absl::StrCat("page_size: 7 segment {", label, field, " {", dates, "}}"))
          .players_size();
    };
    EXPECT_EQ(players("played"), totals.players());
    EXPECT_EQ(players("first_seen"), totals.new_players());
    EXPECT_EQ(players("shifted"), totals.shifted_players());
    EXPECT_EQ(Styles(label + dates).players(), totals.players());
    EXPECT_EQ(Sessions(rows).sessions_size(), totals.sessions());
    EXPECT_EQ(Shifts(rows).shifts_size(), totals.alarms());
    EXPECT_EQ(Shifts(rows + "only_unmet: true").shifts_size(), totals.unmet());
    const std::string confirmed = rows + "outcomes: OUTCOME_CONFIRMED ";
    EXPECT_EQ(Shifts(confirmed).shifts_size(), totals.confirmed());
    for (const v1::Flow& flow : summary.flows()) {
      const std::string ends =
          "from_type: '" + flow.from_type() + "' to_type: '" + flow.to_type() + "'";
      EXPECT_EQ(Shifts(confirmed + ends).shifts_size(), flow.count()) << ends;
    }
    for (const v1::NameCount& place : summary.shift_locations())
      EXPECT_EQ(Shifts(rows + "location: '" + place.name() + "'").shifts_size(), place.count());
    for (const v1::NameCount& place : summary.confirmed_locations())
      EXPECT_EQ(Shifts(confirmed + "location: '" + place.name() + "'").shifts_size(),
                place.count());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SegmentSeedTest, testing::Values(1, 2, 3));

TEST_F(SegmentTest, ForgottenDaysAndLabelsAreLookedUpInTheSessions) {
  Play("other", "s", Actions("talk", 1), "other");
  for (int build = 0; build < 40; ++build) {
    Play("veteran", absl::StrCat(build), {ActionEvent("talk"), EndEvent()}, absl::StrCat(build));
    rig_.Advance(absl::Hours(24 * 40));
  }
  EXPECT_EQ(IdsOf("segment {label: 'build=0'}"), Ids{"veteran"});
  EXPECT_EQ(IdsOf("segment {label: 'build=other'}"), Ids{"other"});
  for (const int visit : {1, 11, 12, 38}) {
    EXPECT_EQ(IdsOf("segment {played {" + Dates(40 * visit, 40 * visit) + "}}"), Ids{"veteran"});
    EXPECT_EQ(IdsOf("segment {played {" + Dates(40 * visit + 1, 40 * visit + 39) + "}}"), Ids{});
  }
}

TEST_F(SegmentTest, FindsPlayersByIdConfidenceAndLastSeen) {
  Play("Ann ", "s", Actions("talk", 200));
  Play("joanna", "s", {ActionEvent("talk"), ActionEvent("read")});
  Play("bob", "s", Actions("eat", 200));
  rig_.Advance(absl::Hours(48));
  Play("bob", "s", Actions("eat", 1));
  EXPECT_EQ(IdsOf("segment {id_contains: ' aNN\\t'}"), (Ids{"joanna", "Ann "}));
  EXPECT_EQ(IdsOf("segment {min_confidence: 0.9}"), (Ids{"bob", "Ann "}));
  EXPECT_EQ(IdsOf("segment {max_confidence: 0.9}"), Ids{"joanna"});
  EXPECT_EQ(IdsOf("segment {last_seen {since: '" + Date(1) + "'}}"), Ids{"bob"});
  EXPECT_EQ(
      IdsOf("segment {id_contains: 'n' min_confidence: 0.9 last_seen {until: '" + Date(0) + "'}}"),
      Ids{"Ann "});
  EXPECT_EQ(Players().players(0).last_time().seconds(), 1'800'000'000 + 48 * 3600);
  for (const char* typed : {"Ann", " Ann ", "Ann ", " bob", "bob  "})
    EXPECT_EQ(Sessions(absl::StrCat("player_id: '", typed, "'")).sessions_size(), 1) << typed;
  EXPECT_EQ(Sessions("player_id: ' '").sessions_size(), 0);

  const auto refusal = [&](const std::string& more) { return OnePage(more).status().ToString(); };
  EXPECT_THAT(refusal("segment {min_confidence: 80}"), testing::HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal("segment {max_confidence: nan}"), testing::HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal("segment {played {since: 'soon'}}"), testing::HasSubstr("segment.played"));
  EXPECT_THAT(refusal("order_by: 'age'"), testing::HasSubstr("one of first_time, last_time"));
  EXPECT_THAT(refusal("order_by: 'style down'"), testing::HasSubstr("orderBy"));
  const std::string token = OnePage("order_by: 'player_id' page_size: 1")->next_page_token();
  EXPECT_THAT(refusal("order_by: 'style' page_token: '" + token + "'"),
              testing::HasSubstr("pageToken"));
  EXPECT_THAT(refusal("order_by: 'player_id' page_token: '" + token + "!'"),
              testing::HasSubstr("pageToken"));
}

TEST_F(SegmentTest, EveryOrderHasEachRowOnceAcrossPages) {
  PlayThreeCrowds();
  ASSERT_TRUE(rig_.Fit().ok());
  const auto expect_sorted = [&](const std::string& field, auto key) {
    const auto rising = Players("page_size: 5 order_by: '" + field + "'").players();
    EXPECT_TRUE(std::ranges::is_sorted(rising, {}, key)) << field;
    Ids ids = IdsOf("page_size: 7 order_by: '" + field + " desc'");
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 48);
    for (int i = 0; i < 48; ++i) EXPECT_EQ(rising[i].player_id(), ids[47 - i]) << field;
  };
  using Player = const v1::PlayerEntry&;
  expect_sorted("player_id", [](Player of) { return of.player_id(); });
  expect_sorted("firstTime", [](Player of) { return of.first_time().nanos(); });
  expect_sorted("last_time", [](Player of) { return of.last_time().nanos(); });
  expect_sorted("favorite", [](Player of) { return of.model().favorite(); });
  expect_sorted("confidence", [](Player of) { return of.model().confidence(); });
  expect_sorted("style", [](Player of) { return of.model().style(); });
  expect_sorted("action_count", [](Player of) { return of.model().action_count(); });
  expect_sorted("session_count", [](Player of) { return of.session_count(); });
  EXPECT_TRUE(
      std::ranges::is_sorted(Sessions("page_size: 5 order_by: 'action_count desc'").sessions(),
                             std::greater(), &v1::Session::action_count));
  const auto shifts = Shifts("page_size: 5 order_by: 'to_type'").shifts();
  EXPECT_EQ(shifts.size(), 12);
  EXPECT_TRUE(std::ranges::is_sorted(shifts, {}, [](const v1::Shift& of) { return of.to_type(); }));
}

TEST_F(SegmentTest, StylesAndTheirFlowsEqualTheirLists) {
  PlayThreeCrowds();
  EXPECT_THAT(Styles().styles(), testing::IsEmpty());
  EXPECT_FALSE(Shifts().shifts(0).has_from_style());
  ASSERT_TRUE(rig_.Fit().ok());
  const v1::GetStylesResponse styles = Styles();
  uint64_t players = 0;
  for (const v1::StyleSize& style : styles.styles()) {
    EXPECT_EQ(Players(absl::StrCat("segment {style: ", style.style(), "}")).players_size(),
              style.players());
    players += style.players();
  }
  EXPECT_EQ(players, 48);
  const v1::GetStylesResponse unplayed = Styles(Dates(-9, -1));
  EXPECT_EQ(unplayed.players(), 0);
  EXPECT_EQ(unplayed.styles_size(), styles.styles_size());
  ASSERT_EQ(styles.flows_size(), 3);
  for (const v1::StyleFlow& flow : styles.flows()) {
    EXPECT_EQ(flow.count(), 4);
    const auto shifts =
        Shifts(absl::StrCat("from_style: ", flow.from_style(), " to_style: ", flow.to_style()));
    ASSERT_EQ(shifts.shifts_size(), 4);
    const v1::Shift& shift = shifts.shifts(0);
    EXPECT_EQ(rig_.Player(shift.player_id())->style(), flow.to_style());
    EXPECT_GT(styles.styles(flow.from_style()).preferences().at(shift.from_type()), 0.5);
  }
}

TEST_F(SegmentTest, ARenamedTypeHasOneNameEverywhere) {
  PlayThreeCrowds();
  ASSERT_TRUE(rig_.Put(Town("action_types: ['look', 'chat', 'read', 'eat'] type_aliases {key: "
                            "'talk' value: 'chat'}"))
                  .ok());
  Play("late", "s", Actions("chat", 100));
  Play("late", "s", Actions("eat", 60));
  ExpectFavorites({{"chat", 16}, {"read", 16}, {"eat", 17}});
  EXPECT_EQ(Players("favorite: 'talk'").players_size(), 16);
  const auto from_chat = Shifts("page_size: 2 from_type: 'chat'").shifts();
  ASSERT_EQ(from_chat.size(), 5);
  EXPECT_EQ(from_chat[0].from_type(), "chat");
  EXPECT_THAT(from_chat[0].DebugString(), testing::Not(testing::HasSubstr("talk")));
  EXPECT_EQ(Shifts("page_size: 2 type: 'chat'").shifts_size(), 9);
  EXPECT_EQ(Shifts("type: 'read' to_type: 'talk'").shifts_size(), 0);
}

TEST_F(SegmentTest, AReplacedTypeIsNobodysFavoriteAndStaysInHistory) {
  PlayThreeCrowds();
  ASSERT_TRUE(rig_.Put(Town("action_types: ['look', 'chat', 'read', 'eat']")).ok());
  // Those who had shifted from eating to talking are back to the one other type that they took.
  ExpectFavorites({{"read", 16}, {"eat", 20}});
  EXPECT_EQ(Players("favorite: 'talk'").players_size(), 0);
  EXPECT_EQ(Shifts("from_type: 'talk'").shifts_size(), 4);
}

TEST_F(SegmentTest, PlayersWhoTurnIdleOrStayAwayAreLosingInterestUntilTheyReturnOrLeave) {
  for (int day = 0; day < 15; ++day) {
    const auto visit = [&](const char* player, const char* type) {
      Play(player, absl::StrCat(day), Actions(type, 40));
    };
    visit("daily", "talk");
    visit("always idle", "move");
    visit("idle", day < 5 ? "talk" : "move");
    visit("patched", day < 5 ? "talk" : "unmapped");
    if (day % 5 == 0) visit("every fifth day", "talk");
    if (day <= 10) visit("away", "talk");
    if (day == 0) visit("once", "talk");
    if (day < 14) rig_.Advance(absl::Hours(24));
  }
  rig_.Restart();
  const std::string losing = "segment {losing_interest: true} order_by: 'player_id'";
  EXPECT_EQ(IdsOf(losing), (Ids{"away", "idle"}));
  EXPECT_TRUE(Players(losing).players(0).losing_interest());
  EXPECT_EQ(Styles().losing_interest(), 2);
  Play("away", "back", Actions("talk", 1));
  Play("idle", "back", Actions("talk", 64));
  EXPECT_EQ(IdsOf(losing), Ids{});
  rig_.Advance(absl::Hours(24 * 30));
  EXPECT_EQ(IdsOf(losing).size(), 5);
  rig_.Advance(absl::Hours(24));
  EXPECT_EQ(IdsOf(losing), Ids{});
}

TEST_F(SegmentTest, PastTheLimitASearchResumesAndStylesAreSampled) {
  constexpr int kBatch = 1'000;
  constexpr int kCrowd = limits::kScannedRows + 2 * kBatch;
  Play("founder", "s", Actions("look", 30));
  Play("founder", "s", Actions("read", 2));
  // The older half talk and the newer half eat, so that the newest are no fair sample.
  for (int first = 0; first < kCrowd; first += kBatch) {
    std::vector<v1::SessionEvents> entries;
    for (int i = first; i < first + kBatch; ++i)
      entries.push_back(Entry(absl::StrCat("p", i), "s", 1,
                              {ActionEvent(i < kCrowd / 2 ? "talk" : "eat"), EndEvent()}));
    ASSERT_TRUE(rig_.Ingest(entries).ok());
    rig_.Advance(absl::Seconds(1));
  }
  const v1::GetStylesResponse styles = Styles();
  EXPECT_EQ(styles.players(), kCrowd + 1);
  EXPECT_EQ(styles.sampled_players(), limits::kSampledPlayers);
  EXPECT_NEAR(styles.favorites(0).count(), kCrowd * 0.5, kCrowd * 0.04);
  EXPECT_EQ(OnePage("count: true")->total().ShortDebugString(),
            absl::StrCat("count: ", kCrowd + 1));
  EXPECT_EQ(OnePage("order_by: 'action_count'")->sorted_among(), limits::kScannedRows);

  const std::string search = "segment {id_contains: 'found'} ";
  const v1::ListPlayersResponse first = OnePage(search + "count: true").value();
  EXPECT_EQ(first.players_size(), 0);
  EXPECT_TRUE(first.total().at_least());
  const v1::ListPlayersResponse second =
      OnePage(search + "page_token: '" + first.next_page_token() + "'").value();
  EXPECT_EQ(second.players_size(), 1);
  EXPECT_EQ(second.next_page_token(), "");

  EXPECT_EQ(OnePage("favorite: 'look'")->players_size(), 1);
  ASSERT_TRUE(rig_.Put(Town("action_types: ['talk', 'read', 'eat']")).ok());
  EXPECT_EQ(OnePage("favorite: 'look'")->players_size(), 0);
  EXPECT_EQ(OnePage("favorite: 'read'")->players_size(), 1);
}

}  // namespace
}  // namespace playvane
