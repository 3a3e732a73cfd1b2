#pragma once

#include <string>
#include <vector>

#include "tests/server/engine/rig.h"

namespace playvane {

// The town, where only an alarm starts a recovery.
inline v1::Game AlarmsOnlyTown() {
  v1::Game game = TownGame();
  game.mutable_detector()->set_find_unmet(false);
  return game;
}

// Plays one session at a time as "p", a scene for each action, and places whatever it is asked to.
class Visitor {
 public:
  explicit Visitor(Rig& rig) : rig_(rig) {}

  void NewSession() {
    ++session_;
    seq_ = 1;
  }

  // Takes `wanted` if it is there, and moves on otherwise.
  v1::Phase Turn(const std::string& wanted) {
    const std::vector<std::string> available(room.available().begin(), room.available().end());
    v1::Event action = ActionEvent(std::ranges::count(available, wanted) > 0 ? wanted : "move");
    std::vector<std::string> ids;
    const v1::DecideResponse decision = heeds ? rig_.Decide(room) : v1::DecideResponse();
    for (const v1::Distraction& distraction : decision.place()) {
      ids.push_back(placed.emplace_back(distraction.id()));
      if (distraction.type() == wanted) action = ActionEvent(wanted, distraction.id());
    }
    const v1::SessionAck ack =
        rig_.Send(Entry("p", std::to_string(session_), seq_,
                        {SceneEvent(room.location(), available, ids), action}));
    seq_ = ack.next_seq();
    return ack.phase();
  }

  void PlayUntil(const std::string& wanted, v1::Phase phase) {
    int turns = 0;
    while (Turn(wanted) != phase) ASSERT_LT(++turns, 300);
  }

  // Settles into talking, then takes up `wanted` until an alarm is raised.
  void TalkThenShiftTo(const std::string& wanted) {
    PlayUntil("talk", v1::PHASE_WATCHING);
    for (int turn = 0; turn < 40; ++turn) Turn("talk");
    PlayUntil(wanted, v1::PHASE_RECOVERING);
  }

  // What it asks on entering each scene.
  v1::DecideRequest room = FromText<v1::DecideRequest>(
      "game: 'town' player_id: 'p' location: 'room' available: ['look', 'talk', 'move']");
  std::vector<std::string> placed;
  bool heeds = true;  // If false, it places nothing.

 private:
  Rig& rig_;
  int session_ = 0;
  uint64_t seq_ = 1;
};

}  // namespace playvane
