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
  if (scenes_.SceneIsOver()) turn.placed = BeginScene();
  turn.phase = scenes_.phase();
  turn.action = agent_.Choose(play_, preferences, random_);
  play_.Apply(turn.action);
  client_.TrackAction(session_, scenes_.CountTurn(turn.action));
  return turn;
}

sdk::PlayerModel SampleGame::Model() {
  client_.GetPlayer(session_.player_id());
  return AwaitAnswer().players.front();
}

sdk::Ranking SampleGame::Rank() {
  client_.Rank(session_);
  return AwaitAnswer().rankings.front();
}

void SampleGame::End() { client_.EndSession(session_); }

std::vector<int> SampleGame::BeginScene() {
  sdk::Scene scene = scenes_.BeginScene();
  client_.Decide(session_, scene.location, scene.available);
  const sdk::Decision decision = AwaitAnswer().decisions.front();
  if (!decision.error.empty()) problems_.push_back(decision.error);
  std::vector<int> placed = scenes_.Place(decision, scene);
  client_.TrackScene(session_, std::move(scene));
  return placed;
}

sdk::Updates SampleGame::AwaitAnswer() {
  // The SDK answers every request within its timeout, with a fallback if it has to.
  for (;;) {
    sdk::Updates updates = client_.Poll(std::chrono::seconds(1));
    for (const sdk::Problem& problem : updates.problems) problems_.push_back(problem.message);
    if (!updates.decisions.empty() || !updates.players.empty() || !updates.rankings.empty())
      return updates;
  }
}

}  // namespace playvane::game
