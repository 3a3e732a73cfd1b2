// What a designer can control, and what the engine says about its decisions.
#include <map>
#include <set>

#include "tests/server/engine/visitor.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// A recovery that lasts, and in which every type that can be placed is.
v1::Game LongRecoveries(const std::string& more = "") {
  v1::Game game = AlarmsOnlyTown();
  game.MergeFrom(
      FromText<v1::Game>("bandit {policy: POLICY_KIND_ONE_OF_EACH run_to_budget: true}" + more));
  return game;
}

std::set<std::string> PlacedIds(const v1::DecideResponse& decision) {
  std::set<std::string> ids;
  for (const v1::Distraction& distraction : decision.place()) ids.insert(distraction.id());
  return ids;
}

TEST(Controls, PerSceneCapsADecision) {
  v1::Game game = AlarmsOnlyTown();
  Rig rig({}, game);
  Visitor(rig).TalkThenShiftTo("nothing");
  EXPECT_EQ(rig.Decide("p", {"move"}).place_size(), 2);
  game.mutable_bandit()->set_per_scene(1);
  ASSERT_TRUE(rig.Put(game).ok());
  EXPECT_EQ(rig.Decide("p", {"move"}).place_size(), 1);
}

TEST(Controls, NoRecoveryBeginsDuringTheCoolDown) {
  constexpr int kCoolDown = 120;
  v1::Game game = AlarmsOnlyTown();
  game.mutable_bandit()->set_cool_down(kCoolDown);
  Rig rig({}, game);
  Visitor visitor(rig);
  visitor.TalkThenShiftTo("read");
  visitor.PlayUntil("read", v1::PHASE_WATCHING);
  ASSERT_FALSE(visitor.placed.empty());
  visitor.room.add_available("read");
  for (int turn = 1; turn < kCoolDown; ++turn) {
    ASSERT_EQ(visitor.Turn(turn < 30 ? "read" : "look"), v1::PHASE_WATCHING);
    ASSERT_EQ(rig.Decide(visitor.room).reason(), v1::REASON_COOLING_DOWN);
  }
  visitor.Turn("look");
  EXPECT_NE(rig.Decide(visitor.room).reason(), v1::REASON_COOLING_DOWN);
  EXPECT_EQ(rig.Shifts().size(), 2);
}

TEST(Controls, LocationRulesAndCandidatesRestrictWhatIsPlaced) {
  v1::Game game = LongRecoveries();
  game.clear_distractions();
  game.MergeFrom(FromText<v1::Game>(R"(
      distractions {id: 'tome' type: 'read' only_in: ['library', 'crypt']}
      distractions {id: 'pie' type: 'eat' never_in: 'crypt'})"));
  Rig rig({}, game);
  Visitor visitor(rig);
  visitor.TalkThenShiftTo("nothing");
  rig.Crash();
  const auto decide = [&](const std::string& asked) {
    return rig.Decide(FromText<v1::DecideRequest>("game: 'town' player_id: 'p' " + asked));
  };
  EXPECT_THAT(PlacedIds(decide("location: 'library'")), ElementsAre("pie", "tome"));
  EXPECT_THAT(PlacedIds(decide("location: 'crypt'")), ElementsAre("tome"));
  EXPECT_THAT(PlacedIds(decide("location: 'never seen'")), ElementsAre("pie"));
  EXPECT_THAT(PlacedIds(decide("")), ElementsAre("pie"));
  EXPECT_THAT(PlacedIds(decide("location: 'library' candidates: ['unknown', 'tome']")),
              ElementsAre("tome"));
  for (const char* asked : {"candidates: 'unknown'", "location: 'crypt' candidates: 'pie'"}) {
    EXPECT_THAT(decide(asked).place(), IsEmpty());
    EXPECT_EQ(decide(asked).reason(), v1::REASON_NO_CANDIDATES);
  }
}

TEST(Controls, NoObjectRepeatsWhileAnotherOfItsTypeIsUnused) {
  Rig rig({}, LongRecoveries("distractions [{id: 'read-3' type: 'read'}, "
                             "{id: 'read-4' type: 'read'}]"));
  Visitor visitor(rig);
  visitor.TalkThenShiftTo("nothing");
  for (int round = 0; round < 2; ++round) {
    visitor.placed.clear();
    for (int turn = 0; turn < 4; ++turn) {
      visitor.Turn("nothing");
      visitor.NewSession();
      if (turn == 1) rig.Restart();
    }
    EXPECT_THAT(visitor.placed, ::testing::IsSupersetOf({"read-1", "read-2", "read-3", "read-4"}));
  }
}

TEST(Unmet, ARecordIsListedOnlyOnRequestAndCanBeTurnedOff) {
  for (const bool find_unmet : {true, false}) {
    Rig rig({}, find_unmet ? TownGame() : AlarmsOnlyTown());
    Visitor visitor(rig);
    for (int turn = 0; turn < 80; ++turn) visitor.Turn(turn % 8 == 0 ? "look" : "read");
    const std::vector<v1::Shift> records = rig.Shifts(/*include_unmet=*/true);
    EXPECT_THAT(rig.Shifts(), IsEmpty());
    if (!find_unmet) {
      EXPECT_THAT(records, IsEmpty());
      EXPECT_THAT(visitor.placed, IsEmpty());
      continue;
    }
    ASSERT_FALSE(records.empty());
    EXPECT_EQ(records[0].kind(), v1::SHIFT_KIND_UNMET);
    EXPECT_THAT(records[0].changes(), IsEmpty());
    EXPECT_EQ(rig.Player("p")->favorite(), "read");
    EXPECT_THAT(rig.Sql("SELECT DISTINCT kind FROM shifts"), ElementsAre("unmet"));
  }
}

TEST(Unmet, ASearchThatTurnsOutToBeAShiftIsOneRecord) {
  Rig rig;
  Visitor visitor(rig);
  visitor.heeds = false;
  for (int turn = 0; rig.Shifts(/*include_unmet=*/true).empty(); ++turn) {
    ASSERT_LT(turn, 300);
    visitor.Turn(turn % 2 == 0 ? "look" : "talk");
  }
  EXPECT_EQ(rig.Shifts(true)[0].kind(), v1::SHIFT_KIND_UNMET);
  for (int turn = 0; turn < 11; ++turn) visitor.Turn("read");
  visitor.heeds = true;
  for (int turn = 0; turn < 30; ++turn) visitor.Turn("read");
  rig.Crash();
  const std::vector<v1::Shift> records = rig.Shifts(true);
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].kind(), v1::SHIFT_KIND_SHIFT);
  EXPECT_EQ(records[0].outcome(), v1::OUTCOME_CONFIRMED);
  EXPECT_EQ(records[0].to_type(), "read");
  EXPECT_GT(records[0].neutral().after(), records[0].neutral().before() + 0.5);
  const v1::Totals totals =
      rig.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town'"))->totals();
  EXPECT_EQ(totals.unmet(), 0);
  EXPECT_EQ(totals.alarms(), 1);
}

TEST(Explanations, AShiftSaysWhatRoseAndFellAndWhen) {
  Rig rig({}, AlarmsOnlyTown());
  Visitor visitor(rig);
  for (int turn = 0; turn < 80; ++turn) visitor.Turn("talk");
  visitor.PlayUntil("look", v1::PHASE_RECOVERING);
  visitor.PlayUntil("look", v1::PHASE_WATCHING);
  const v1::Shift shift = rig.Shifts().at(0);
  EXPECT_EQ(shift.kind(), v1::SHIFT_KIND_SHIFT);
  EXPECT_GT(shift.threshold(), 0);
  EXPECT_GE(shift.evidence(), shift.threshold());
  EXPECT_NEAR(shift.onset_index(), 80, 10);
  EXPECT_LE(shift.onset_index(), shift.action_index());
  ASSERT_EQ(shift.changes_size(), 4);
  std::map<std::string, double> largest;
  for (const int rank : {0, 1}) {
    largest[shift.changes(rank).type()] =
        shift.changes(rank).after() - shift.changes(rank).before();
  }
  EXPECT_GT(largest["look"], 0.3);
  EXPECT_LT(largest["talk"], -0.3);
}

TEST(Explanations, ArmsComeOnRequestAndChangeNoDecision) {
  Rig rig({}, AlarmsOnlyTown());
  Visitor visitor(rig);
  visitor.TalkThenShiftTo("nothing");
  visitor.Turn("nothing");
  const v1::DecideResponse plain = rig.Decide(visitor.room);
  EXPECT_THAT(plain.arms(), IsEmpty());
  visitor.room.set_explain(true);
  const v1::DecideResponse explained = rig.Decide(visitor.room);
  EXPECT_EQ(PlacedIds(explained), PlacedIds(plain));
  ASSERT_EQ(explained.arms_size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(explained.arms(), std::greater(),
                                     [](const v1::Arm& arm) { return arm.mean() + arm.bonus(); }));
  for (const v1::Arm& arm : explained.arms()) {
    EXPECT_EQ(arm.free(), arm.type() == "look" || arm.type() == "talk");
    EXPECT_EQ(arm.count(), 1) << arm.type();
  }
}

TEST(Explanations, TheModelIsUnsureOfWhatWasNeverOnOffer) {
  Rig rig({}, AlarmsOnlyTown());
  Visitor visitor(rig);
  visitor.Turn("talk");
  const double early = rig.Player("p")->confidence();
  for (int turn = 0; turn < 60; ++turn) visitor.Turn("talk");
  const v1::GetPlayerResponse player = rig.Player("p").value();
  EXPECT_GT(player.confidence(), early);
  EXPECT_LE(player.confidence(), 1);
  EXPECT_GT(player.uncertainty().at("read"), player.uncertainty().at("look"));
}

}  // namespace
}  // namespace playvane
