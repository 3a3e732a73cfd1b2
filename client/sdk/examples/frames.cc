// A game's loop over its engine's HTTP client: frames http://127.0.0.1:7471
// Link playvane::sdk_core.
#include "engine.h"

int main(int /*argc*/, char** argv) {
  namespace sdk = playvane::sdk;
  sdk::Client client({.game = "town"}, sdk::MakeHttpTransport(argv[1], engine::kPost));
  const sdk::Session session = client.StartSession("p1");
  for (engine::World world; world.NextFrame();) {
    if (world.EntersRoom()) client.Decide(session, "", {"look", "talk", "move"});
    const sdk::Updates updates = client.Poll();
    for (const sdk::Decision& decision : updates.decisions) {
      client.TrackScene(session, decision.SceneFor("p1"));
      for (const sdk::Action& act : world.Play(decision.place)) client.TrackAction(session, act);
    }
    for (const sdk::ShiftNotice& notice : updates.notices) engine::World::Adapt(notice.favorite);
  }
}
