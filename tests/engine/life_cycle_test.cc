#include "tests/engine/rig.h"

namespace playvane {
namespace {

// Plays one session at a time, a scene for each action, in rooms that offer looking and talking.
class Visitor {
 public:
  explicit Visitor(Rig& rig) : rig_(rig) {}

  void NewSession() {
    ++session_;
    seq_ = 1;
  }

  // Takes `wanted` if it is there, and moves on otherwise.
  v1::Phase Turn(const std::string& wanted) {
    const std::vector<std::string> available = {"look", "talk", "move"};
    v1::Event action = ActionEvent(wanted == "talk" || wanted == "look" ? wanted : "move");
    std::vector<std::string> ids;
    const v1::DecideResponse decision = rig_.Decide("p", available);
    for (const v1::Distraction& distraction : decision.place()) {
      ids.push_back(placed.emplace_back(distraction.id()));
      if (distraction.type() == wanted) action = ActionEvent(wanted, distraction.id());
    }
    const v1::SessionAck ack = rig_.Send(
        Entry("p", std::to_string(session_), seq_, {SceneEvent("room", available, ids), action}));
    seq_ = ack.next_seq();
    return ack.phase();
  }

  void PlayUntil(const std::string& wanted, v1::Phase phase) {
    int turns = 0;
    while (Turn(wanted) != phase) ASSERT_LT(++turns, 300);
  }

  std::vector<std::string> placed;

 private:
  Rig& rig_;
  int session_ = 0;
  uint64_t seq_ = 1;
};

TEST(LifeCycle, ARecoveryFindsAMissingTypeAcrossSessionsAndACrash) {
  Rig rig;
  Visitor visitor(rig);
  EXPECT_EQ(visitor.Turn("talk"), v1::PHASE_LEARNING);
  visitor.PlayUntil("talk", v1::PHASE_WATCHING);
  EXPECT_TRUE(visitor.placed.empty());
  visitor.PlayUntil("look", v1::PHASE_RECOVERING);
  EXPECT_EQ(rig.Decide("p", {"move"}).DebugString(), rig.Decide("p", {"move"}).DebugString());

  visitor.Turn("read");
  rig.Crash();
  visitor.NewSession();
  visitor.PlayUntil("read", v1::PHASE_WATCHING);
  const std::vector<v1::Shift> shifts = rig.Shifts();
  ASSERT_EQ(shifts.size(), 1);
  EXPECT_EQ(shifts[0].outcome(), v1::OUTCOME_CONFIRMED);
  EXPECT_EQ(shifts[0].session_id(), "0");
  EXPECT_EQ(shifts[0].to_type(), "read");
  EXPECT_EQ(shifts[0].distractions(), visitor.placed.size());
  EXPECT_EQ(rig.Player("p")->favorite(), "read");
  EXPECT_THAT(visitor.placed, ::testing::Each(::testing::ContainsRegex("read|eat")));
}

TEST(LifeCycle, AFalseAlarmIsDismissed) {
  Rig rig;
  Visitor visitor(rig);
  visitor.PlayUntil("talk", v1::PHASE_WATCHING);
  visitor.PlayUntil("look", v1::PHASE_RECOVERING);
  visitor.PlayUntil("talk", v1::PHASE_WATCHING);
  EXPECT_EQ(rig.Shifts().at(0).outcome(), v1::OUTCOME_DISMISSED);
  EXPECT_EQ(rig.Player("p")->favorite(), "talk");
}

TEST(LifeCycle, TheBudgetEndsARecovery) {
  v1::Game game = TownGame();
  game.mutable_bandit()->set_per_recovery(3);
  Rig rig({}, game);
  Visitor visitor(rig);
  visitor.PlayUntil("talk", v1::PHASE_WATCHING);
  visitor.PlayUntil("look", v1::PHASE_RECOVERING);
  visitor.PlayUntil("nothing", v1::PHASE_WATCHING);
  EXPECT_EQ(visitor.placed.size(), 3);
  EXPECT_EQ(rig.Shifts().at(0).outcome(), v1::OUTCOME_UNRESOLVED);
}

TEST(LifeCycle, AGameWithNoDistractionsRecoversFromWhatItSees) {
  v1::Game game = TownGame();
  game.clear_distractions();
  Rig rig({}, game);
  Visitor visitor(rig);
  visitor.PlayUntil("talk", v1::PHASE_WATCHING);
  visitor.PlayUntil("look", v1::PHASE_RECOVERING);
  EXPECT_EQ(rig.Decide("p", {"move"}).reason(), v1::REASON_NO_CANDIDATES);
  visitor.PlayUntil("look", v1::PHASE_WATCHING);
  EXPECT_EQ(rig.Player("p")->favorite(), "look");
}

}  // namespace
}  // namespace playvane
