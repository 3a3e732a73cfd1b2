// The SDK's tests for any platform: portable_test HOST:PORT, with a new server's HTTP port.
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <thread>

#include "client/sdk/examples/loopback_http.h"
#include "gmock/gmock.h"
#include "town_server.h"

namespace playvane::sdk {
namespace {

std::string town_url;
std::string own_command;

// The string after the next `"key":` from `at`, which moves past it. Empty if there is none.
std::string NextJsonString(const std::string& json, const std::string& key, size_t& at) {
  const std::string prefix = '"' + key + "\":\"";
  at = json.find(prefix, at);
  if (at == std::string::npos) return "";
  at += prefix.size();
  return json.substr(at, json.find('"', at) - at);
}

}  // namespace

const std::string& TownUrl() { return town_url; }

const std::string& OwnCommand() { return own_command; }

ClientOptions TownOptions() {
  return {.game = "town",
          .batch_delay = std::chrono::hours(1),
          .min_backoff = std::chrono::milliseconds(1),
          .max_backoff = std::chrono::milliseconds(20),
          .answer_timeout = kPatience,
          .shutdown_timeout = {}};
}

HttpResponse Network::Post(const HttpRequest& request) const {
  const State state = shared_->state;
  if (state == State::kDown) return {.body = "the network is down"};
  HttpResponse response = loopback::Post(request);
  if (state == State::kLosingEveryOtherReply && shared_->calls++ % 2 == 0) return {};
  return response;
}

std::unique_ptr<Transport> Network::Connect(const std::string& urls) const {
  return MakeHttpTransport(urls, [network = *this](const HttpRequest& request, const auto& done) {
    std::thread([=] { done(network.Post(request)); }).detach();
  });
}

std::vector<uint64_t> StoredTimes(const std::string& player, const std::string& session) {
  std::vector<uint64_t> times;
  std::string token;
  do {
    const HttpResponse page = loopback::Post(
        {.url = town_url + "/playvane.v1.OpsService/GetSession",
         .headers = {{"Content-Type", "application/json"}},
         .body = R"({"game": "town", "pageSize": 1000, "playerId": ")" + player +
                 R"(", "sessionId": ")" + session + R"(", "pageToken": ")" + token + "\"}",
         .timeout = kPatience});
    EXPECT_EQ(page.status, 200) << page.body;
    size_t at = page.body.find("\"events\":[");
    for (std::string time; !(time = NextJsonString(page.body, "playTimeMs", at)).empty();) {
      times.push_back(std::stoull(time));
    }
    token = NextJsonString(page.body, "nextPageToken", at = 0);
  } while (!token.empty());
  return times;
}

std::vector<uint64_t> Count(size_t size) {
  std::vector<uint64_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void Talk(Client& client, const Session& session, uint64_t begin, uint64_t end) {
  for (uint64_t n = begin; n < end; ++n) {
    client.TrackAction(session, {.type = "talk", .play_time_ms = n});
  }
}

}  // namespace playvane::sdk

int main(int argc, char** argv) {
  namespace sdk = playvane::sdk;
  testing::InitGoogleMock(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: portable_test HOST:PORT\n";
    return 2;
  }
  sdk::town_url = std::string("http://") + argv[1];
  sdk::own_command = '"' + std::string(argv[0]) + "\" " + argv[1];
  const char* const directory = std::getenv(sdk::kDoomedGameVariable);
  return directory == nullptr ? RUN_ALL_TESTS() : sdk::PlayUntilKilled(directory);
}
