#pragma once

#include <string>
#include <vector>

#include "client/bots/agent.h"
#include "client/bots/scene_reporter.h"
#include "client/sdk/client.h"

namespace playvane::game {

// What happened in one turn. Rooms and objects are indices in the world.
struct Turn {
  // Where the turn began.
  int room = 0;
  // As the decision for the turn's scene gave it.
  sdk::Phase phase = sdk::Phase::kUnknown;
  // The distractions that appeared as the turn began.
  std::vector<int> placed;
  bots::Action action;
};

// A turn-based game that uses Playvane through the SDK alone, played by a bot. Each scene begins
// with Decide and a scene event, and each turn sends an action. If the server does not answer, play
// goes on without distractions.
class SampleGame {
 public:
  // The references must outlive the game, and nothing else may poll `client`. Its game is
  // bots::DefineGame(world).
  SampleGame(sdk::Client& client, const bots::World& world, bots::Agent& agent, bots::Random random,
             std::string player_id);

  Turn PlayTurn(const bots::Preferences& preferences);
  // What Playvane believes of the player, after every turn so far.
  sdk::PlayerModel Model();
  // The content that Playvane would choose for the player now.
  sdk::Ranking Rank();
  void End();

  // What has gone wrong between the game and the server, for the game's log.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  std::vector<int> BeginScene();
  // Polls until the answer to the one open request is there. A real-time game would instead poll
  // once a frame, and place the distractions when they arrive.
  sdk::Updates AwaitAnswer();

  sdk::Client& client_;
  sdk::Session session_;
  bots::Agent& agent_;
  bots::Random random_;
  bots::Playthrough play_;

  bots::SceneReporter scenes_{play_};
  std::vector<std::string> problems_;
};

}  // namespace playvane::game
