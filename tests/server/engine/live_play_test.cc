// Real-time play, changing offers, parties, hops, labels, the cap on probing, and testers.
#include <google/protobuf/util/message_differencer.h>

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/server/engine/rig.h"

namespace playvane {
namespace {

using google::protobuf::util::MessageDifferencer;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

v1::Game TownAnd(const std::string& settings) {
  v1::Game game = TownGame();
  game.MergeFrom(FromText<v1::Game>(settings));
  return game;
}

class LivePlayTest : public testing::Test {
 protected:
  v1::SessionAck Say(const std::string& player, const std::vector<v1::Event>& events,
                     const std::string& session = "s") {
    uint64_t& sent = sent_[{player, session}];
    v1::SessionAck ack = rig_.Send(Entry(player, session, sent + 1, events));
    sent += events.size();
    return ack;
  }
  v1::SessionAck Say(const std::string& player, const char* event,
                     const std::string& session = "s") {
    return Say(player, std::vector{FromText<v1::Event>(event)}, session);
  }

  // A talker who now only wanders, and so is in recovery.
  void Unsettle(const std::string& player) {
    Say(player, {SceneEvent("inn", {"talk", "look", "move"})});
    Say(player, Actions("talk", 60));
    while (Say(player, Actions("move", 1)).phase() != v1::PHASE_RECOVERING) {
    }
  }

  // One room, in which the player reads if they can.
  v1::DecideResponse Visit(const std::string& player, const std::string& session = "s") {
    v1::DecideResponse decision = rig_.Decide(player, {"talk", "look", "move"});
    std::vector<v1::Event> events = {SceneEvent("inn", {"talk", "look", "move"})};
    events[0].mutable_scene()->set_decision_token(decision.token());
    for (const v1::Distraction& object : decision.place()) {
      events[0].mutable_scene()->add_placed(object.id());
      if (object.type() == "read") events.push_back(ActionEvent("read", object.id()));
    }
    events.push_back(ActionEvent("move"));
    Say(player, events, session);
    return decision;
  }

  v1::GetSummaryResponse Summary(const std::string& more = "") {
    EXPECT_TRUE(rig_.engine().Checkpoint().ok());
    return rig_.queries()
        .GetSummary(FromText<v1::GetSummaryRequest>("game: 'town' " + more))
        .value();
  }

  v1::GetTimelineResponse Timeline(const std::string& player) {
    return rig_.queries()
        .GetTimeline(FromText<v1::GetTimelineRequest>("game: 'town' session_id: 's' player_id: '" +
                                                      player + "'"))
        .value();
  }

  absl::StatusOr<v1::TestPlayerResponse> Command(const std::string& player,
                                                 const std::string& command) {
    const auto request = FromText<v1::TestPlayerRequest>(
        absl::StrCat("game: 'town' player_id: '", player, "' command: TESTER_COMMAND_", command));
    return Call<v1::TestPlayerResponse>(
               [&](auto reply) { rig_.engine().TestPlayer(request, reply); })
        .get();
  }

  bool SamePreferences(const std::string& a, const std::string& b) {
    v1::GetPlayerResponse first = rig_.Player(a).value();
    first.set_action_count(rig_.Player(b)->action_count());
    return MessageDifferencer::Equals(first, rig_.Player(b).value());
  }

  Rig rig_{{.background_fits = false}};
  std::map<std::pair<std::string, std::string>, uint64_t> sent_;
};

TEST_F(LivePlayTest, PreferencesFollowTimeAndNotEvents) {
  std::vector<v1::Event> events;
  uint64_t now_ms = 0;
  const auto spend = [&](const char* type, int count, int gap_ms) {
    for (int i = 0; i < count; ++i, now_ms += gap_ms) {
      events.emplace_back(ActionEvent(type)).set_play_time_ms(now_ms);
    }
  };
  for (int round = 0; round < 6; ++round) {
    spend("eat", 600, 100);
    spend("talk", 4, 60'000);
  }
  Say("whole", events);
  for (size_t i = 0; i < events.size(); i += 604) {
    Say("crashed", {events.begin() + i, events.begin() + i + 300});
    i % 3 == 0 ? rig_.Restart() : rig_.Crash();
    Say("crashed", {events.begin() + i + 300, events.begin() + i + 604});
  }
  EXPECT_EQ(rig_.Player("whole")->favorite(), "talk");
  EXPECT_EQ(rig_.Player("whole")->action_count(), events.size());
  EXPECT_TRUE(SamePreferences("whole", "crashed"));

  ASSERT_TRUE(rig_.Put(TownAnd("pace {mode: PACE_MODE_BY_ACTION}")).ok());
  Say("counted", events);
  EXPECT_THAT(rig_.Shifts(), testing::Each(testing::Property(&v1::Shift::player_id, "counted")));
  EXPECT_FALSE(SamePreferences("whole", "counted"));
}

TEST_F(LivePlayTest, TheOrderOfLongSpellsDoesNotDecideTheFavourite) {
  for (const int fight_minute : {0, 1, 12, 24}) {
    std::vector<v1::Event> events;
    for (int ms = 0; ms < 30 * 60'000;) {
      const bool fights = ms >= fight_minute * 60'000 && ms < (fight_minute + 6) * 60'000;
      events.emplace_back(ActionEvent(fights ? "eat" : "talk")).set_play_time_ms(ms);
      ms += fights ? 100 : 60'000;
    }
    Say(absl::StrCat(fight_minute), events);
    EXPECT_EQ(rig_.Player(absl::StrCat(fight_minute))->favorite(), "talk") << fight_minute;
    EXPECT_GT(rig_.Player(absl::StrCat(fight_minute))->preferences().at("talk"), 0.55)
        << fight_minute;
  }
}

TEST_F(LivePlayTest, AFitMarksAGameAsRealTimeOnlyIfMostPlayersHaveBursts) {
  const auto play = [&](const std::string& player, int count, int gap_ms) {
    std::vector<v1::Event> events = Actions("talk", count);
    for (int i = 0; i < count; ++i) events[i].set_play_time_ms(i * gap_ms);
    return Say(player, events).phase();
  };
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(play(absl::StrCat("slow", i), 200, 2'000), v1::PHASE_WATCHING);
  for (int i = 0; i < 5; ++i) {
    play(absl::StrCat("fast", i), 50, 100);
    rig_.Fit().IgnoreError();
    EXPECT_EQ(rig_.Game().profile().real_time(), i >= 3);
  }
  rig_.Crash();
  // Seven minutes are now a few choices, although this player has had no burst.
  EXPECT_EQ(play("newcomer", 200, 2'000), v1::PHASE_LEARNING);
}

TEST_F(LivePlayTest, AForcedActionIsCountedAndIsNoEvidence) {
  for (const char* player : {"ambushed", "spared"}) Say(player, Actions("talk", 60));
  Say("ambushed", std::vector(80, FromText<v1::Event>("action {type: 'eat' forced: true}")));
  EXPECT_THAT(rig_.Shifts(), IsEmpty());
  EXPECT_EQ(rig_.Player("ambushed")->action_count(), 140);
  EXPECT_TRUE(SamePreferences("ambushed", "spared"));
  rig_.Crash();
  EXPECT_TRUE(rig_.Session("ambushed", "s").events(100).event().action().forced());
}

TEST_F(LivePlayTest, AWithdrawnTypeIsNotPassedOver) {
  for (const char* player : {"told", "untold"}) {
    Say(player, {SceneEvent("inn", {"talk", "look", "move"})});
    Say(player, Actions("talk", 60));
  }
  Say("told", "offer {withdraw: 'talk'}");
  for (const char* player : {"told", "untold"}) Say(player, Actions("look", 30));
  ASSERT_THAT(rig_.Shifts(), SizeIs(1));
  EXPECT_EQ(rig_.Shifts()[0].player_id(), "untold");
}

TEST_F(LivePlayTest, AnObjectThatSomeoneElseTookWasNotIgnored) {
  for (const char* player : {"beaten", "empty", "ignoring"}) Unsettle(player);
  for (const char* player : {"beaten", "ignoring"})
    Say(player, {SceneEvent("inn", {"look"}, {"read-1"})});
  Say("empty", {SceneEvent("inn", {"look"})});
  Say("beaten", "offer {gone: 'read-1'}");
  for (const char* player : {"beaten", "empty", "ignoring"}) Say(player, Actions("move", 2));
  EXPECT_TRUE(SamePreferences("beaten", "empty"));
  EXPECT_FALSE(SamePreferences("beaten", "ignoring"));
  EXPECT_EQ(rig_.Decide("beaten", {"look"}).distractions_so_far(), 0);
  EXPECT_TRUE(Timeline("beaten").placements(0).gone());

  Say("empty", "offer {placed: 'read-2'}");
  Say("empty", {ActionEvent("read", "read-2")});
  EXPECT_TRUE(Timeline("empty").placements(0).taken());
}

TEST_F(LivePlayTest, APartySharesOneBudgetAndTakesTurns) {
  ASSERT_TRUE(rig_.Put(TownAnd("bandit {per_scene: 1}")).ok());
  for (const char* player : {"a", "b"}) Unsettle(player);
  Say("calm", Actions("talk", 30));
  const auto request = FromText<v1::DecideRequest>(
      "game: 'town' player_id: 'calm' party: ['a', 'b', 'a', 'stranger'] available: ['talk', "
      "'look']");
  std::set<std::string> served;
  for (int room = 0; room < 2; ++room) {
    const v1::DecideResponse decision = rig_.Decide(request);
    ASSERT_EQ(decision.place_size(), 1);
    ASSERT_EQ(decision.members_size(), 4);
    EXPECT_EQ(decision.members(0).reason(), v1::REASON_NOT_RECOVERING);
    EXPECT_EQ(decision.members(3).reason(), v1::REASON_UNKNOWN_PLAYER);
    const v1::Distraction& object = decision.place(0);
    served.insert(object.meant_for().begin(), object.meant_for().end());
    for (const int i : {1, 2}) {
      const v1::PartyMember& member = decision.members(i);
      const bool own = std::ranges::count(object.meant_for(), member.player_id()) > 0;
      EXPECT_EQ(member.reason(), own ? v1::REASON_PROBING : v1::REASON_PARTY_FULL);
      const uint32_t before = rig_.Decide(member.player_id(), {}).distractions_so_far();
      Say(member.player_id(),
          absl::StrCat("scene {", own ? "placed" : "placed_for_others", ": '", object.id(), "'}")
              .c_str());
      EXPECT_EQ(rig_.Decide(member.player_id(), {}).distractions_so_far(), before + own);
    }
  }
  EXPECT_THAT(served, ElementsAre("a", "b"));
}

TEST_F(LivePlayTest, APartyMemberWhoIsCrowdedOutKeepsNoTurnUnderTheCap) {
  ASSERT_TRUE(rig_.Put(TownAnd("bandit {per_scene: 1}")).ok());
  for (const char* player : {"a", "b"}) Unsettle(player);
  // Each has refused one of the missing types, and so is to be tried with the other.
  Say("a", {SceneEvent("inn", {"talk", "look", "move"}, {"read-1"}), ActionEvent("move")});
  Say("b", {SceneEvent("inn", {"talk", "look", "move"}, {"eat-1"}), ActionEvent("move")});
  const v1::DecideResponse decision = rig_.Decide(FromText<v1::DecideRequest>(
      "game: 'town' player_id: 'a' party: 'b' available: ['talk', 'look']"));
  ASSERT_EQ(decision.members(1).reason(), v1::REASON_PARTY_FULL);
  EXPECT_EQ(Summary().probing().probed(), 1);
}

TEST_F(LivePlayTest, AHoldoutPlayerWhoSawAFriendsObjectIsReportedApart) {
  ASSERT_TRUE(rig_.Put(TownAnd("rollout {holdout: 1}")).ok());
  Say("alone", Actions("talk", 3));
  EXPECT_EQ(Summary().groups_size(), 2);
  Say("friend", "scene {placed_for_others: 'read-1'}");
  const v1::GetSummaryResponse summary = Summary();
  ASSERT_EQ(summary.groups_size(), 3);
  EXPECT_EQ(summary.groups(1).players(), 1);
  EXPECT_EQ(summary.groups(2).group(), v1::GROUP_EXPOSED);
  EXPECT_EQ(summary.groups(2).players(), 1);
  EXPECT_EQ(summary.totals().players(), 2);
}

TEST_F(LivePlayTest, WhenEveryoneShiftsTheCapHoldsAndEachGetsATurn) {
  constexpr int kPlayers = 40;
  ASSERT_TRUE(rig_.Put(TownAnd("rollout {max_probed_share: 0.1} bandit {max_actions: 20}")).ok());
  std::set<std::string> recovering;
  for (int i = 0; i < kPlayers; ++i) Unsettle(*recovering.insert(absl::StrCat("p", i)).first);
  std::set<std::string> had_a_turn;
  for (int round = 0; !recovering.empty(); ++round) {
    ASSERT_LT(round, 200);
    for (const std::string& player : std::set(recovering)) {
      if (!Visit(player).place().empty()) had_a_turn.insert(player);
      if (rig_.Player(player)->phase() != v1::PHASE_RECOVERING) recovering.erase(player);
      const auto being_probed = [&](const std::string& id) { return had_a_turn.contains(id); };
      ASSERT_LE(std::ranges::count_if(recovering, being_probed), kPlayers / 10);
    }
    if (round > 0) continue;
    const v1::Probing surge = Summary().probing();
    EXPECT_EQ(surge.playing(), kPlayers);
    EXPECT_GT(surge.waiting(), kPlayers / 2);
  }
  EXPECT_THAT(had_a_turn, SizeIs(kPlayers));
  EXPECT_EQ(Summary().probing().probed(), 0);
  // The waits are in the journal, so replaying it gives the same models.
  for (const std::string& player : had_a_turn) {
    EXPECT_EQ(rig_.Player(player)->favorite(), "read");
    EXPECT_EQ(Timeline(player).points().rbegin()->favorite(), "read");
  }
}

TEST_F(LivePlayTest, DisablingOrShadowModeReachesALiveSession) {
  Unsettle("p");
  EXPECT_THAT(Say("p", {SceneEvent("inn", {"look"}, {"read-1", "eat-1"})}).withdraw(), IsEmpty());
  v1::Game game = TownGame();
  for (v1::Distraction& object : *game.mutable_distractions())
    object.set_disabled(object.type() == "read");
  ASSERT_TRUE(rig_.Put(game).ok());
  EXPECT_THAT(Say("p", std::vector<v1::Event>()).withdraw(), ElementsAre("read-1"));
  const v1::DecideResponse decision = rig_.Decide("p", {"talk", "look"});
  for (const v1::Distraction& object : decision.place()) EXPECT_EQ(object.type(), "eat");
  ASSERT_TRUE(rig_.Put(TownAnd("rollout {shadow: true}")).ok());
  EXPECT_THAT(Say("p", "offer {gone: 'read-1'}").withdraw(), ElementsAre("eat-1"));
}

TEST_F(LivePlayTest, TheTimelineSaysWhyNothingSpawned) {
  Visit("p");
  Unsettle("p");
  const v1::DecideResponse decision = rig_.Decide("p", {"talk", "look"});
  Say("p", absl::StrCat("scene {decision_token: '", decision.token(), "' failed: '",
                        decision.place(0).id(), "'}")
               .c_str());
  Say("p", "scene {decision_timed_out: true}");
  Say("p", "scene {decision_token: '<forged>'}");
  const v1::GetTimelineResponse timeline = Timeline("p");
  ASSERT_EQ(timeline.decisions_size(), 4);
  EXPECT_EQ(timeline.decisions(0).reason(), v1::REASON_UNKNOWN_PLAYER);
  EXPECT_EQ(timeline.decisions(1).reason(), v1::REASON_PROBING);
  EXPECT_EQ(timeline.decisions(1).asked(0), decision.place(0).id());
  EXPECT_THAT(timeline.decisions(1).failed(), ElementsAre(decision.place(0).id()));
  EXPECT_TRUE(timeline.decisions(2).timed_out());
  EXPECT_EQ(timeline.decisions(3).reason(), v1::REASON_UNSPECIFIED);
}

TEST_F(LivePlayTest, ListsAndSummariesFilterByLabel) {
  Say("new", "start {labels {key: 'build' value: '2'} labels {key: 'region' value: 'eu'}}");
  Unsettle("new");
  Say("old", Actions("talk", 7));
  rig_.Restart();
  Say("old", "start {labels {key: 'build' value: '1'}}");
  Say("old", Actions("talk", 3));
  rig_.Crash();
  for (int room = 0; room < 20; ++room) Visit("new", "unlabelled");
  EXPECT_THAT(Say("old", "start {labels {key: 'a=b' value: ''}}").rejected(), SizeIs(1));

  EXPECT_EQ(Summary().labels_size(), 3);
  EXPECT_EQ(Summary("label: 'build=1'").totals().actions(), 10);
  EXPECT_EQ(Summary("label: 'build=1'").totals().live_sessions(), 1);
  Say("old", {EndEvent()});
  EXPECT_EQ(Summary("label: 'build=1'").totals().live_sessions(), 0);
  EXPECT_EQ(Summary("label: 'build=1'").totals().alarms(), 0);
  EXPECT_EQ(Summary("label: 'build=2'").totals().confirmed(), 1);
  EXPECT_EQ(Summary("label: 'build=2'").totals().recovering(), 0);
  EXPECT_EQ(Summary("label: 'build=3'").totals().sessions(), 0);
  const auto sessions = rig_.queries().ListSessions(
      FromText<v1::ListSessionsRequest>("game: 'town' label: 'region=eu'"));
  ASSERT_EQ(sessions->sessions_size(), 1);
  EXPECT_EQ(sessions->sessions(0).labels().at("build"), "2");
  for (const auto& [label, shifts] : {std::pair("build=1", 0), {"build=2", 1}, {"none", 0}}) {
    const auto request =
        FromText<v1::ListShiftsRequest>(absl::StrCat("game: 'town' label: '", label, "'"));
    EXPECT_EQ(rig_.queries().ListShifts(request)->shifts_size(), shifts) << label;
  }
}

TEST_F(LivePlayTest, TestersSteerOnlyTestPlayersWhoStayOutOfReports) {
  Say("real", Actions("talk", 30));
  EXPECT_TRUE(absl::IsFailedPrecondition(Command("real", "RESET").status()));
  EXPECT_THAT(Say("real", "tester {command: TESTER_COMMAND_RESET}").rejected(), SizeIs(1));
  EXPECT_EQ(Command("fresh", "FORCE_RECOVERY")->phase(), v1::PHASE_RECOVERING);
  EXPECT_THAT(rig_.Decide("fresh", {"talk"}).place(), SizeIs(2));

  Say("qa", "start {test_player: true}");
  Say("qa", Actions("talk", 2000));
  EXPECT_EQ(Command("qa", "FORCE_RECOVERY")->phase(), v1::PHASE_RECOVERING);
  Say("qa", Actions("talk", 3));
  EXPECT_THAT(Visit("qa").place(), SizeIs(2));
  EXPECT_EQ(Command("qa", "RESET")->phase(), v1::PHASE_LEARNING);
  rig_.Crash();
  EXPECT_EQ(rig_.Player("qa")->favorite(), "");
  EXPECT_TRUE(rig_.Player("qa")->test_player());

  const v1::Totals totals = Summary().totals();
  EXPECT_EQ(totals.players(), 1);
  EXPECT_EQ(totals.actions(), 30);
  EXPECT_EQ(totals.alarms(), 0);
  EXPECT_THAT(rig_.Shifts(), IsEmpty());
  EXPECT_TRUE(absl::IsFailedPrecondition(rig_.Fit().status()));
  EXPECT_EQ(
      rig_.queries().ListPlayers(FromText<v1::ListPlayersRequest>("game: 'town'"))->players_size(),
      1);
  EXPECT_EQ(rig_.queries()
                .ListShifts(FromText<v1::ListShiftsRequest>("game: 'town' include_test: true"))
                ->shifts_size(),
            2);
  EXPECT_EQ(rig_.Export(FromText<v1::ExportRequest>("game: 'town' kind: EXPORT_KIND_MODELS"))
                ->players_size(),
            1);
}

}  // namespace
}  // namespace playvane
