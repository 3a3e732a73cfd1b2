#include "client/game/sample_game.h"

#include <chrono>
#include <utility>

namespace playvane::game {

SampleGame::SampleGame(sdk::Client& client, const bots::World& world, bots::Agent& agent,
                       bots::Random random, std::string player_id)
    : client_(client),
      session_(client.StartSession(std::move(player_id))),
      agent_(agent),
      random_(random),
      play_(world) {}

Turn SampleGame::PlayTurn(const bots::Preferences& preferences) {
  Turn turn{.room = play_.room()};
  if (SceneIsOver()) turn.placed = BeginScene();
  turn.phase = phase_;
  turn.action = agent_.Choose(play_, preferences, random_);
  play_.Apply(turn.action);
  ++scene_turns_;

  sdk::Action action{.type = play_.world().TypeName(turn.action.type)};
  if (turn.action.type != bots::kMove) {
    const bots::Object& object = play_.world().objects()[turn.action.object];
    if (object.is_distraction()) action.distraction = object.name;
  }
  client_.TrackAction(session_, std::move(action));
  return turn;
}

sdk::PlayerModel SampleGame::Model() {
  client_.GetPlayer(session_.player_id());
  return AwaitAnswer().players.front();
}

void SampleGame::End() { client_.EndSession(session_); }

bool SampleGame::SceneIsOver() const {
  return play_.room() != scene_room_ || play_.available() != scene_available_ ||
         scene_turns_ == kSceneTurns || phase_ == sdk::Phase::kRecovering;
}

std::vector<int> SampleGame::BeginScene() {
  const bots::World& world = play_.world();
  scene_room_ = play_.room();
  scene_available_ = play_.available();
  scene_turns_ = 0;
  play_.RemoveDistractions();

  sdk::Scene scene{.location = world.rooms()[scene_room_].name,
                   .available = {world.TypeName(bots::kMove)}};
  for (size_t type = 0; type < world.types().size(); ++type) {
    if ((scene_available_ >> type & 1) != 0) scene.available.push_back(world.types()[type]);
  }
  client_.Decide(session_, scene.location, scene.available);
  const sdk::Decision decision = AwaitAnswer().decisions.front();
  if (!decision.error.empty()) problems_.push_back(decision.error);
  phase_ = decision.phase;

  std::vector<int> placed;
  for (const sdk::Distraction& wanted : decision.place) {
    // The server's catalogue may be newer than this build of the game. Playvane learns only from
    // what the scene reports, so leaving an object out does no harm.
    const absl::StatusOr<int> object = world.FindDistraction(wanted.id);
    if (!object.ok()) continue;
    play_.Place(*object);
    placed.push_back(*object);
    scene.placed.push_back(wanted.id);
  }
  client_.TrackScene(session_, std::move(scene));
  return placed;
}

sdk::Updates SampleGame::AwaitAnswer() {
  // The SDK answers every request within its timeout, with a fallback if it has to.
  for (;;) {
    sdk::Updates updates = client_.Poll(std::chrono::seconds(1));
    for (const sdk::Problem& problem : updates.problems) problems_.push_back(problem.message);
    if (!updates.decisions.empty() || !updates.players.empty()) return updates;
  }
}

}  // namespace playvane::game
