// A shift's own timeline, zooming, and what testers' commands leave behind.
#include <map>
#include <set>

#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class ShiftTimelineTest : public testing::Test {
 protected:
  v1::Phase Say(const std::vector<v1::Event>& events, const std::string& session = "s") {
    uint64_t& sent = sent_[{player_, session}];
    const v1::Phase phase = rig_.Send(Entry(player_, session, sent + 1, events)).phase();
    sent += events.size();
    rig_.Advance(tick_);
    return phase;
  }

  // One room, in which the player takes a distraction of the type `wanted`, or else moves on.
  v1::Phase Visit(const std::string& wanted, const std::string& session = "s") {
    const v1::DecideResponse decision = rig_.Decide(player_, offered_);
    std::vector<v1::Event> events = {SceneEvent("inn", offered_), ActionEvent("move")};
    events[0].mutable_scene()->set_decision_token(decision.token());
    for (const v1::Distraction& object : decision.place()) {
      events[0].mutable_scene()->add_placed(object.id());
      if (object.type() == wanted) events[1] = ActionEvent(wanted, object.id());
    }
    return Say(events, session);
  }

  // A talker who now only wanders, and so is in recovery.
  void Unsettle(const std::string& session = "s") {
    Say({SceneEvent("inn", offered_)}, session);
    Say(Actions("talk", 100), session);
    while (Say(Actions("move", 1), session) != v1::PHASE_RECOVERING) {
    }
  }

  void Command(const std::string& command) {
    const auto request =
        Naming<v1::TestPlayerRequest>(player_, "command: TESTER_COMMAND_" + command);
    const auto start = [&](auto reply) { rig_.engine().TestPlayer(request, reply); };
    EXPECT_EQ(Call<v1::TestPlayerResponse>(start).get().status(), absl::OkStatus());
    rig_.Advance(tick_);
  }

  void Link(const std::string& account) {
    const auto request = Naming<v1::LinkPlayerRequest>(account, "guest_id: '" + player_ + "'");
    const auto start = [&](auto reply) { rig_.engine().LinkPlayer(request, reply); };
    EXPECT_EQ(Call<v1::LinkPlayerResponse>(start).get().status(), absl::OkStatus());
  }

  absl::StatusOr<v1::GetTimelineResponse> Ask(const std::string& what) {
    return rig_.queries().GetTimeline(Naming<v1::GetTimelineRequest>(player_, what));
  }
  v1::GetTimelineResponse Timeline(uint32_t number) {
    return Ask(absl::StrCat("shift_number: ", number)).value();
  }

  std::vector<v1::Shift> Records() {
    const auto request =
        Naming<v1::ListShiftsRequest>(player_, "include_unmet: true page_size: 1000");
    const v1::ListShiftsResponse list = rig_.queries().ListShifts(request).value();
    return {list.shifts().begin(), list.shifts().end()};
  }

  static uint32_t Counted(const v1::GetTimelineResponse& timeline, uint32_t number) {
    return std::ranges::count_if(timeline.placements(), [&](const v1::Placement& placement) {
      return placement.shift_number() == number && !placement.gone() && !placement.for_others();
    });
  }

  // Every record's timeline has that record, its distractions, and all of its actions.
  void ExpectEachIsItsOwn() {
    const std::vector<v1::Shift> records = Records();
    ASSERT_FALSE(records.empty());
    for (const v1::Shift& record : records) {
      SCOPED_TRACE(record.ShortDebugString());
      const v1::GetTimelineResponse timeline = Timeline(record.number());
      const auto own = std::ranges::find(timeline.shifts(), record.number(), &v1::Shift::number);
      ASSERT_NE(own, timeline.shifts().end());
      EXPECT_EQ(own->action_index(), record.action_index());
      EXPECT_EQ(own->outcome(), record.outcome());
      EXPECT_EQ(timeline.session().session_id(), record.session_id());
      EXPECT_FALSE(timeline.partial());
      if (record.has_end_time()) {
        EXPECT_EQ(Counted(timeline, record.number()), record.distractions());
      }
      if (record.forced()) continue;
      const auto& points = timeline.points();
      const auto alarm =
          std::ranges::find(points, record.action_index(), &v1::TimelinePoint::action_index);
      ASSERT_NE(alarm, points.end());
      EXPECT_EQ(alarm->seq(), record.seq());
      EXPECT_EQ(alarm->session_id(), record.session_id());
      EXPECT_EQ(points.rbegin()->action_index() - points[0].action_index() + 1, points.size());
    }
  }

  Rig rig_{{.background_fits = false, .clock_speed = kAnyJump}};
  std::string player_ = "p";
  std::vector<std::string> offered_ = {"talk", "look", "move"};
  absl::Duration tick_ = absl::Seconds(1);
  std::map<std::pair<std::string, std::string>, uint64_t> sent_;
};

TEST_F(ShiftTimelineTest, RunsThroughSessionsThatFollowAndOverlap) {
  // Sessions that a replay sends may all arrive in one millisecond.
  for (const absl::Duration tick : {absl::Seconds(1), absl::ZeroDuration()}) {
    tick_ = tick;
    player_ += "p";
    Unsettle("first");
    Say({EndEvent()}, "first");
    Visit("", "left");
    Visit("", "right");
    const v1::GetTimelineResponse open = Timeline(1);
    EXPECT_EQ(open.shifts(0).outcome(), v1::OUTCOME_UNSPECIFIED);
    EXPECT_EQ(Counted(open, 1), rig_.Decide(player_, offered_).distractions_so_far());
    EXPECT_EQ(open.points().rbegin()->phase(), v1::PHASE_RECOVERING);

    int visits = 2;
    while (Visit("read", ++visits % 2 == 0 ? "right" : "left") == v1::PHASE_RECOVERING) {
    }
    Visit("read", "right");
    Say(Actions("read", 300), "later");
    for (const bool stored : {false, true}) {
      if (stored) rig_.Restart();
      ExpectEachIsItsOwn();
      const v1::GetTimelineResponse timeline = Timeline(1);
      EXPECT_GT(timeline.shifts(0).distractions(), 0);
      EXPECT_THAT(timeline.decisions(), SizeIs(visits));
      std::vector<std::string> sessions;
      for (const v1::Session& session : timeline.sessions())
        sessions.push_back(session.session_id());
      EXPECT_THAT(sessions, ElementsAre("first", "left", "right", "later"));
      EXPECT_LT(timeline.points(0).action_index(), timeline.shifts(0).onset_index());
      EXPECT_LT(timeline.points_size(), 200);
      EXPECT_EQ(Counted(Ask("session_id: 'left'").value(), 1) +
                    Counted(Ask("session_id: 'right'").value(), 1),
                timeline.shifts(0).distractions());
    }
  }
}

TEST_F(ShiftTimelineTest, IsFoundAmongManyAndBesideALongSession) {
  const std::vector<std::string> types = {"talk", "read", "eat"};
  for (int change = 0; change < 70; ++change) {
    for (const char* session : {"one", "other"}) Say(Actions(types[change % 3], 250), session);
  }
  rig_.Restart();
  EXPECT_GT(Records().size(), 60);
  ExpectEachIsItsOwn();
}

TEST_F(ShiftTimelineTest, ReadsFurtherWhereScenesOutnumberActions) {
  const auto stroll = [&](const char* type) {
    std::vector<v1::Event> events(100, SceneEvent("inn", {"talk", "read"}));
    events.push_back(ActionEvent(type));
    Say(events);
  };
  for (int i = 0; i < 140; ++i) stroll(i < 90 ? "talk" : "read");
  ExpectEachIsItsOwn();
}

TEST_F(ShiftTimelineTest, HasTheDistractionsOfASearchThatItsAlarmTookOver) {
  Say({SceneEvent("inn", offered_)});
  for (int i = 0; Say(Actions(i % 4 == 0 ? "talk" : "move", 1)) != v1::PHASE_RECOVERING;) ++i;
  ASSERT_EQ(Records().at(0).kind(), v1::SHIFT_KIND_UNMET);
  Visit("");
  ASSERT_GT(Counted(Timeline(1), 1), 0);
  Say({SceneEvent("inn", offered_)});
  Say(Actions("look", 150));
  const v1::Shift record = Records().at(0);
  ASSERT_EQ(record.kind(), v1::SHIFT_KIND_SHIFT);
  ASSERT_GT(record.distractions(), 0);
  EXPECT_LT(Timeline(1).placements(0).action_index(), record.action_index());
  ExpectEachIsItsOwn();
}

TEST_F(ShiftTimelineTest, LeavesOutWhatAGamePlacesAfterTheBudgetAndWhatWent) {
  v1::Game game = TownGame();
  game.mutable_bandit()->set_per_recovery(3);
  ASSERT_TRUE(rig_.Put(game).ok());
  tick_ = absl::ZeroDuration();
  Unsettle();
  const std::string id = game.distractions(0).id();
  std::vector<v1::Event> events(6, SceneEvent("inn", offered_, {id}));
  events[1] = FromText<v1::Event>("offer {gone: '" + id + "'}");
  Say(events);
  ExpectEachIsItsOwn();
  std::vector<uint32_t> numbers;
  const v1::GetTimelineResponse timeline = Timeline(1);
  for (const v1::Placement& placed : timeline.placements())
    numbers.push_back(placed.shift_number());
  EXPECT_THAT(numbers, ElementsAre(1, 1, 1, 1, 0));
}

TEST_F(ShiftTimelineTest, ARecordThatKnowsOnlyTheTimeOfItsEndKeepsItsDistractions) {
  Unsettle();
  for (int visits = 0; visits < 30 || Visit("read") == v1::PHASE_RECOVERING; ++visits) Visit("");
  Say(Actions("read", 100));
  const v1::GetTimelineResponse before = Timeline(1);
  rig_.Stop();
  rig_.Sql("UPDATE shift_rows SET end_index = 0");
  rig_.Start();
  ExpectEachIsItsOwn();
  EXPECT_EQ(Timeline(1).placements_size(), before.placements_size());
}

TEST_F(ShiftTimelineTest, OutlivesItsEvents) {
  ASSERT_TRUE(rig_.Put(Retaining("event_days: 1")).ok());
  Unsettle();
  while (Visit("read") == v1::PHASE_RECOVERING) {
  }
  Say({EndEvent()});
  const std::string record = Timeline(1).shifts(0).DebugString();
  Pull(rig_, "EXPORT_KIND_EVENTS");
  rig_.Advance(absl::Hours(200));
  ASSERT_TRUE(rig_.engine().ApplyRetention().ok());
  ASSERT_THAT(rig_.Session("p", "s").events(), IsEmpty());
  Say(Actions("read", 30), "later");
  for (const char* what : {"shift_number: 1", "session_id: 's'"}) {
    const v1::GetTimelineResponse timeline = Ask(what).value();
    EXPECT_TRUE(timeline.partial());
    EXPECT_THAT(timeline.points(), IsEmpty());
    ASSERT_THAT(timeline.shifts(), SizeIs(1));
    EXPECT_EQ(timeline.shifts(0).DebugString(), record);
  }
}

TEST_F(ShiftTimelineTest, AGuestKeepsTheirRecordAndTheAccountGoesOnFromTheirModel) {
  Unsettle();
  Visit("");
  Link("account");
  EXPECT_EQ(Records().at(0).interruption(), v1::INTERRUPTION_LINK);
  ExpectEachIsItsOwn();

  player_ = "talker";
  Say(Actions("talk", 100));
  Link("reader");
  player_ = "reader";
  Say(Actions("read", 60));
  ExpectEachIsItsOwn();
  const v1::Shift record = Records().at(0);
  EXPECT_EQ(record.from_type(), "talk");
  EXPECT_EQ(Timeline(record.number()).points(0).favorite(), "talk");
}

TEST_F(ShiftTimelineTest, NamesTypesAsTheyAreNowAndKeepsDroppedOnes) {
  Unsettle();
  while (Visit("read") == v1::PHASE_RECOVERING) {
  }
  auto game = FromText<v1::Game>(R"(id: 'town' action_types: ['look', 'study', 'eat']
      neutral_types: 'move' type_aliases {key: 'read' value: 'study'})");
  // More editions than a timeline loads.
  for (uint32_t edit = 1; edit <= 12; ++edit) {
    game.mutable_bandit()->set_per_recovery(edit);
    ASSERT_TRUE(rig_.Put(game).ok());
    Say(Actions("study", 1));
  }
  for (const char* what : {"shift_number: 1", "session_id: 's'"}) {
    const v1::GetTimelineResponse timeline = Ask(what).value();
    EXPECT_GT(timeline.points(0).preferences().at("talk"), 0.3);
    std::set<std::string> names;
    for (const v1::TimelinePoint& point : timeline.points()) {
      for (const auto& [type, share] : point.preferences()) names.insert(type);
      for (const auto& [type, count] : point.mix()) names.insert(type);
    }
    for (const v1::Placement& placement : timeline.placements()) names.insert(placement.type());
    EXPECT_THAT(names, ElementsAre("eat", "look", "move", "study", "talk"));
  }
}

TEST_F(ShiftTimelineTest, ZoomingGivesFinerStepsOfTheSameCurves) {
  Say(Actions("talk", 3'000));
  Say(Actions("read", 1'000));
  const v1::GetTimelineResponse whole = Ask("session_id: 's'").value();
  ASSERT_THAT(whole.points(), SizeIs(400));
  for (const std::string what : {"session_id: 's'", "shift_number: 1"}) {
    const v1::GetTimelineResponse part =
        Ask(what + " first_action: 2990 last_action: 3009").value();
    ASSERT_THAT(part.points(), SizeIs(20));
    EXPECT_FALSE(part.partial());
    EXPECT_EQ(part.points(0).action_index(), 2'990);
    EXPECT_EQ(part.points(19).preferences().at("read"), whole.points(300).preferences().at("read"));
    EXPECT_THAT(Ask(what + " first_action: 5000")->points(), IsEmpty());
  }
  EXPECT_THAT(Ask("session_id: 's' last_action: 100")->shifts(), IsEmpty());
}

TEST_F(ShiftTimelineTest, SaysWhatIsWrongWithARequest) {
  EXPECT_TRUE(absl::IsNotFound(Ask("shift_number: 1").status()));
  PlayAShift(rig_, "p", "s");
  for (const char* what : {"shift_number: 2", "shift_number: 4294967295"})
    EXPECT_TRUE(absl::IsNotFound(Ask(what).status())) << what;
  for (const char* what :
       {"", "shift_number: 1 session_id: 's'", "shift_number: 1 first_action: 2 last_action: 1"})
    EXPECT_TRUE(absl::IsInvalidArgument(Ask(what).status())) << what;
}

TEST_F(ShiftTimelineTest, ATestersCommandsAreOnRecordAndAreNoSessions) {
  Say(Actions("talk", 30));
  Command("MARK");
  Command("FORCE_RECOVERY");
  Visit("");
  Command("RESET");
  Visit("");
  for (const bool stored : {false, true}) {
    stored ? rig_.Restart() : rig_.Crash();
    const v1::Shift record = Records().at(0);
    EXPECT_TRUE(record.forced());
    EXPECT_EQ(record.interruption(), v1::INTERRUPTION_RESET);
    EXPECT_THAT(record.changes(), IsEmpty());
    ExpectEachIsItsOwn();
    EXPECT_TRUE(Timeline(1).session().commands_only());
    EXPECT_THAT(Timeline(1).decisions(), SizeIs(1));
    // The reset is in a session that no list has.
    EXPECT_EQ(Ask("session_id: 's'")->points().rbegin()->favorite(), "");
  }
  const auto sessions = FromText<v1::ListSessionsRequest>("game: 'town' include_test: true");
  EXPECT_THAT(rig_.queries().ListSessions(sessions)->sessions(), SizeIs(1));
  const auto players = FromText<v1::ListPlayersRequest>("game: 'town' include_test: true");
  EXPECT_EQ(rig_.queries().ListPlayers(players)->players().at(0).session_count(), 1);

  // A game's own session may begin with a command.
  Say({FromText<v1::Event>("tester {command: TESTER_COMMAND_RESET}")}, "own");
  rig_.Restart();
  Say(Actions("talk", 1), "own");
  EXPECT_FALSE(rig_.Session("p", "own").session().commands_only());
  EXPECT_THAT(rig_.queries().ListSessions(Naming<v1::ListSessionsRequest>("p"))->sessions(),
              SizeIs(2));
}

TEST_F(ShiftTimelineTest, ATestersOtherCommandsEndARecoveryInTheirOwnName) {
  Unsettle();
  Command("MARK");
  Command("FORCE_RECOVERY");
  Visit("");
  Command("FORCE_RECOVERY");
  const std::vector<v1::Shift> records = Records();
  ASSERT_THAT(records, SizeIs(3));
  for (const v1::Shift& record : records) {
    EXPECT_EQ(record.forced(), record.number() > 1);
    EXPECT_EQ(record.interruption(),
              record.number() < 3 ? v1::INTERRUPTION_TESTER : v1::INTERRUPTION_UNSPECIFIED);
  }
  ExpectEachIsItsOwn();
}

class ReadmeGameTest : public ShiftTimelineTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(rig_.Put(FromText<v1::Game>(R"(id: 'town' action_types: ['look', 'talk', 'read']
        neutral_types: 'move' distractions {id: 'old-map' type: 'read'})"))
                    .ok());
    offered_ = {"move"};
    // Nobody reads, so a profile gives the map little chance.
    for (int i = 0; i < 40; ++i) {
      std::vector<v1::Event> events = Actions(i % 2 == 0 ? "talk" : "look", 100);
      events[0] = SceneEvent("square", {"look", "talk", "read", "move"});
      rig_.Send(Entry(absl::StrCat("crowd", i), "s", 1, events));
    }
  }
};

TEST_F(ReadmeGameTest, AForcedRecoveryPlacesTheMapInEachEmptyRoom) {
  for (const bool fitted : {false, true}) {
    if (fitted) {
      ASSERT_TRUE(rig_.Fit().ok());
    }
    Command("RESET");
    Command("FORCE_RECOVERY");
    for (int room = 0; room < 8; ++room) {
      const v1::DecideResponse decision = rig_.Decide("p", offered_);
      ASSERT_THAT(decision.place(), SizeIs(1)) << "room " << room << ", fitted: " << fitted;
      EXPECT_EQ(decision.place(0).id(), "old-map");
      Visit("");
      Say(Actions("move", 4));
    }
  }
}

TEST_F(ReadmeGameTest, AnEmptyRoomIsNeverSaidToOfferAnything) {
  ASSERT_TRUE(rig_.Fit().ok());
  Unsettle();
  std::set<v1::Reason> reasons;
  do {
    reasons.insert(rig_.Decide("p", offered_).reason());
  } while (Visit("") == v1::PHASE_RECOVERING);
  EXPECT_THAT(reasons, ElementsAre(v1::REASON_PROBING, v1::REASON_NO_CANDIDATES));
}

}  // namespace
}  // namespace playvane
