#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/server/engine/rig.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;

// Follows a list to its end, in small pages.
template <typename Request, typename Response, typename Items>
auto AllPages(Rig& rig, absl::StatusOr<Response> (Queries::*list)(const Request&),
              const Items& (Response::*items)() const, const std::string& filter) {
  auto request = FromText<Request>("game: 'town' page_size: 3 " + filter);
  std::vector<typename Items::value_type> all;
  do {
    const Response page = (rig.queries().*list)(request).value();
    all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return all;
}

// Checks that a filter gives just those of the whole list that `keep` accepts, in the same order.
template <typename List, typename Keep>
void ExpectFilter(List list, const std::string& filter, Keep keep) {
  std::vector<std::string> expected;
  std::vector<std::string> actual;
  for (const auto& item : list("")) {
    if (keep(item)) expected.push_back(item.DebugString());
  }
  for (const auto& item : list(filter)) actual.push_back(item.DebugString());
  EXPECT_EQ(actual, expected) << filter;
  EXPECT_FALSE(actual.empty()) << filter;
}

std::vector<v1::Event> Favoring(const std::string& type, int count) {
  std::vector<v1::Event> events = Actions(type, count);
  for (int i = 3; i < count; i += 4) events[i] = ActionEvent(i % 8 == 3 ? "look" : "move");
  return events;
}

// Twelve players, a second apart. Two in three shift from talking, and every second one leaves.
void Populate(Rig& rig) {
  for (int i = 0; i < 12; ++i, rig.Advance(absl::Seconds(1))) {
    const std::string player = absl::StrCat("p", i);
    std::vector<v1::Event> first = Favoring("talk", 80);
    first.push_back(EndEvent());
    rig.Send(Entry(player, "a", 1, first));
    std::vector<v1::Event> second = Favoring(std::array{"talk", "read", "eat"}[i % 3], 90);
    for (v1::Event& event : second) event.mutable_action()->set_location("cave");
    if (i % 2 == 0) second.push_back(EndEvent());
    rig.Send(Entry(player, "b", 1, second));
  }
}

v1::GetSummaryResponse SummaryOf(Rig& rig) {
  return rig.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town'")).value();
}

TEST(Ops, EveryFilterAgreesWithTheWholeList) {
  Rig rig;
  Populate(rig);
  const std::string window = "since {seconds: 1800000003} until {seconds: 1800000008}";
  const auto within = [](const google::protobuf::Timestamp& time) {
    return time.seconds() >= 1800000003 && time.seconds() < 1800000008;
  };
  const auto sessions = [&](const std::string& filter) {
    return AllPages(rig, &Queries::ListSessions, &v1::ListSessionsResponse::sessions, filter);
  };
  EXPECT_EQ(sessions("").size(), 24);
  EXPECT_EQ(sessions("")[0].player_id(), "p11");
  EXPECT_TRUE(sessions("player_id: 'stranger'").empty());
  ExpectFilter(sessions, "status: SESSION_STATUS_LIVE phase: PHASE_WATCHING",
               [](auto& s) { return s.status() == v1::SESSION_STATUS_LIVE; });
  ExpectFilter(sessions, "player_id: 'p4'", [](auto& s) { return s.player_id() == "p4"; });
  ExpectFilter(sessions, window, [&](auto& s) { return within(s.start_time()); });

  const auto players = [&](const std::string& filter) {
    return AllPages(rig, &Queries::ListPlayers, &v1::ListPlayersResponse::players, filter);
  };
  EXPECT_EQ(players("").at(11).model().DebugString(), rig.Player("p0")->DebugString());
  ExpectFilter(players, "favorite: 'eat'", [](auto& p) { return p.model().favorite() == "eat"; });
  ExpectFilter(players, window, [&](auto& p) { return within(p.first_time()); });

  const auto shifts = [&](const std::string& filter) {
    return AllPages(rig, &Queries::ListShifts, &v1::ListShiftsResponse::shifts, filter);
  };
  EXPECT_EQ(shifts("").size(), 8);
  EXPECT_EQ(shifts("newest_first: true").at(0).player_id(), "p11");
  EXPECT_TRUE(shifts("outcomes: OUTCOME_DISMISSED").empty());
  ExpectFilter(shifts, "type: 'read'", [](auto& s) { return s.to_type() == "read"; });
  ExpectFilter(shifts, "type: 'talk'", [](auto& s) { return s.from_type() == "talk"; });
  ExpectFilter(shifts, "player_id: 'p5' type: 'eat'",
               [](auto& s) { return s.player_id() == "p5"; });
  ExpectFilter(shifts, window, [&](auto& s) { return within(s.alarm_time()); });
}

TEST(Ops, ASummaryCountsEverythingOnceAcrossCheckpointsAndCrashes) {
  Rig rig({.timed_checkpoints = false});
  Populate(rig);
  for (uint64_t round = 0; round < 30; ++round) {
    rig.Send(Entry("q", "s", 1 + 4 * round,
                   {SceneEvent("inn", {"look"}, {"eat-1", "read-1"}), ActionEvent("eat", "eat-1"),
                    ActionEvent("dance", "eat-1"), v1::Event()}));
    if (round % 9 == 0) rig.Crash();
    if (round % 7 == 0) SummaryOf(rig);
  }
  const v1::GetSummaryResponse summary = SummaryOf(rig);
  EXPECT_EQ(summary.totals().ShortDebugString(),
            "players: 13 sessions: 25 live_sessions: 7 actions: 2100 alarms: 8 confirmed: 8 "
            "shifted_players: 8 new_players: 13");
  EXPECT_EQ(summary.flows(0).ShortDebugString(), R"(from_type: "talk" to_type: "read" count: 4)");
  EXPECT_EQ(summary.shift_locations(0).ShortDebugString(), R"(name: "cave" count: 8)");
  EXPECT_EQ(summary.favorites(0).ShortDebugString(), R"(name: "eat" count: 5)");
  EXPECT_EQ(summary.unmapped_types(0).ShortDebugString(), R"(name: "dance" count: 30)");
  EXPECT_EQ(summary.distractions(4).flag(), v1::DISTRACTION_FLAG_NEVER_TAKEN);
  EXPECT_EQ(summary.distractions(6).taken(), 30);
  EXPECT_EQ(summary.distractions(6).flag(), v1::DISTRACTION_FLAG_ALWAYS_TAKEN);
  EXPECT_EQ(summary.recent_rejections(0).seq(), 120);
  EXPECT_EQ(rig.engine().Stats().live_sessions, 7);
}

TEST(Ops, ATimelineEndsWhereTheLiveModelIs) {
  Rig rig({.timed_checkpoints = false});
  rig.Send(Entry("p", "a", 1, Favoring("talk", 900)));
  ASSERT_TRUE(rig.engine().Checkpoint().ok());
  v1::Game edited = TownGame();
  edited.add_action_types("sing");
  ASSERT_TRUE(rig.Put(edited).ok());
  rig.Send(Entry("p", "b", 1, Favoring("read", 20)));
  rig.Send(Entry("p", "a", 901, {ActionEvent("read")}));
  rig.Send(Entry("p", "b", 21,
                 {SceneEvent("inn", {}, {"eat-1", "read-2"}), ActionEvent("read", "read-2")}));
  rig.Send(Entry("p", "b", 23, Favoring("read", 500)));

  const auto request =
      FromText<v1::GetTimelineRequest>("game: 'town' player_id: 'p' session_id: 'b'");
  const v1::GetTimelineResponse timeline = rig.queries().GetTimeline(request).value();
  ASSERT_EQ(timeline.points_size(), 261);
  EXPECT_EQ(timeline.points(260).action_index(), 1421);
  EXPECT_EQ(timeline.points(260).preferences().at("read"),
            rig.Player("p")->preferences().at("read"));
  EXPECT_EQ(timeline.points(0).mix().at("read"), 2);
  ASSERT_EQ(timeline.shifts_size(), 1);
  EXPECT_EQ(timeline.shifts(0).DebugString(), rig.Shifts().at(0).DebugString());
  EXPECT_TRUE(std::ranges::any_of(timeline.points(), [](const v1::TimelinePoint& point) {
    return point.phase() == v1::PHASE_RECOVERING && point.evidence() >= point.threshold() - 1e-6;
  }));
  ASSERT_EQ(timeline.placements_size(), 2);
  EXPECT_THAT((std::array{timeline.placements(0).taken(), timeline.placements(1).taken()}),
              ElementsAre(false, true));
}

TEST(Ops, AnExportResumesWithoutGapsOrRepeats) {
  Rig rig({.journal_bytes = 20'000, .timed_checkpoints = false});
  std::mt19937 random(3);
  std::map<std::string, uint64_t> sent;
  std::map<std::string, uint64_t> exported;
  auto events = FromText<v1::ExportRequest>("game: 'town' kind: EXPORT_KIND_EVENTS");
  auto models = FromText<v1::ExportRequest>("game: 'town' kind: EXPORT_KIND_MODELS");
  for (int night = 0; night < 6; ++night) {
    std::set<std::string> changed;
    for (int i = 0; i < 8; ++i) {
      const std::string player = *changed.insert(absl::StrCat("p", random() % 10)).first;
      const int count = i == 0 ? 45'000 * (night == 2) + 1 : 1 + static_cast<int>(random() % 900);
      rig.Send(Entry(player, "s", sent[player] + 1, Actions("talk", count)));
      sent[player] += count;
    }
    rig.Crash();
    ASSERT_TRUE(rig.engine().Checkpoint().ok());
    for (v1::ExportRequest* request : {&events, &models}) {
      for (bool more = true; more;) {
        const v1::ExportResponse page = rig.Export(*request).value();
        request->set_cursor(page.cursor());
        more = page.more();
        for (const v1::ExportedRun& run : page.runs()) {
          for (const auto& event : run.events())
            ASSERT_EQ(event.seq(), ++exported[run.player_id()]);
        }
        for (const v1::PlayerEntry& entry : page.players()) {
          EXPECT_EQ(changed.erase(entry.player_id()), 1);
          EXPECT_EQ(entry.model().action_count(), sent[entry.player_id()]);
        }
      }
    }
    EXPECT_EQ(exported, sent);
    EXPECT_TRUE(changed.empty());
  }
  events.set_cursor(models.cursor());
  EXPECT_TRUE(absl::IsInvalidArgument(rig.Export(events).status()));
}

TEST(Rollout, ShadowModeDetectsAndPlacesNothing) {
  v1::Game game = TownGame();
  Rig rig({}, game);
  rig.Send(Entry("p", "s", 1, Favoring("talk", 80)));
  for (uint64_t seq = 81;
       rig.Send(Entry("p", "s", seq, Actions("read", 1))).phase() != v1::PHASE_RECOVERING;) {
    ASSERT_LT(++seq, 200);
  }
  const v1::DecideResponse live = rig.Decide("p", {"move"});
  ASSERT_GT(live.place_size(), 0);
  for (const auto& [rollout, reason] : {std::pair{"shadow: true", v1::REASON_SHADOW},
                                        std::pair{"holdout: 1", v1::REASON_HOLDOUT}}) {
    *game.mutable_rollout() = FromText<v1::Rollout>(rollout);
    ASSERT_TRUE(rig.Put(game).ok());
    const v1::DecideResponse held = rig.Decide("p", {"move"});
    EXPECT_EQ(held.place_size(), 0);
    EXPECT_EQ(held.would_place(0).id(), live.place(0).id());
    EXPECT_EQ(held.reason(), reason);
  }
}

}  // namespace
}  // namespace playvane
