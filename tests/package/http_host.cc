// Plays the example through an HTTP client of its own, as an engine would.
#include <thread>

#include "client/sdk/examples/town.h"
#include "client/sdk/http_transport.h"
#include "tests/harness/loopback_post.h"

namespace sdk = playvane::sdk;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::vector<std::jthread> requests;
  const sdk::HttpPost post = playvane::LoopbackPost(requests);
  sdk::Client client({.game = "town", .answer_timeout = std::chrono::seconds(5)},
                     sdk::MakeHttpTransport(std::string("http://") + argv[1], post));

  client.GetPlayer("nobody");
  const std::string error = town::AwaitAnswer(client).players.front().error;
  if (error.find("no event of this player") == std::string::npos) {
    std::cerr << "the server's message is missing from: " << error << '\n';
    return 1;
  }
  client.ManageStory(client.StartSession("nobody"));
  sdk::Updates updates;
  while (updates.story_decisions.empty()) updates = client.Poll(std::chrono::seconds(1));
  // The town has no story, and only the server can know that.
  if (updates.story_decisions.front().error.find("story") == std::string::npos) {
    std::cerr << "ManageStory gave: " << updates.story_decisions.front().error << '\n';
    return 1;
  }
  return town::Play(client, "http-player") ? 0 : 1;
}
