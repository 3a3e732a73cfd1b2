// The server that main is given, which has the game of client/sdk/examples/town.json.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/http_transport.h"

namespace playvane::sdk {

// Long enough that only a hang reaches it.
inline constexpr std::chrono::seconds kPatience(60);

// Events wait for a flush, a question or a full batch, and nothing waits at the end.
ClientOptions TownOptions();
const std::string& TownUrl();

// The way to the server. Copies share their state.
class Network {
 public:
  enum class State { kUp, kDown, kLosingEveryOtherReply };

  explicit Network(State state = State::kUp) { Set(state); }
  void Set(State state) const { shared_->state = state; }
  // Blocks.
  HttpResponse Post(const HttpRequest& request) const;
  // Makes each request on a thread of its own.
  std::unique_ptr<Transport> Connect(const std::string& urls = TownUrl()) const;

 private:
  struct Shared {
    std::atomic<State> state;
    std::atomic<int> calls = 0;
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

// The play time of each event that the server holds of a session.
std::vector<uint64_t> StoredTimes(const std::string& player, const std::string& session);
// 0, 1, and so on.
std::vector<uint64_t> Count(size_t size);
// Tracks actions whose play times are `begin` and on, up to `end`.
void Talk(Client& client, const Session& session, uint64_t begin, uint64_t end);

// A game for a test to kill, which main runs in place of the tests if this variable is set. Its
// value is an ASCII path, for SpoolIn.
inline constexpr char kDoomedGameVariable[] = "PLAYVANE_DOOMED_GAME";
int PlayUntilKilled(const std::string& directory);
// Runs this program again.
const std::string& OwnCommand();

}  // namespace playvane::sdk
