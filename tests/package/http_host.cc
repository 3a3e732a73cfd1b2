// Plays the example through an HTTP client of its own, as an engine would.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <thread>

#include "client/sdk/examples/town.h"
#include "client/sdk/http_transport.h"

namespace {

namespace sdk = playvane::sdk;

// HTTP/1.0 to a loopback port. Debian's HTTP libraries load OpenSSL, which would hide the SDK's.
sdk::HttpResponse Post(const sdk::HttpRequest& request) {
  const std::string& url = request.url;
  std::string text =
      "POST " + url.substr(url.find("/playvane")) + " HTTP/1.0\r\nHost: 127.0.0.1\r\n";
  for (const auto& [name, value] : request.headers) {
    text.append(name).append(": ").append(value).append("\r\n");
  }
  text += "Content-Length: " + std::to_string(request.body.size()) + "\r\n\r\n" + request.body;

  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1))),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  std::string reply;
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      send(connection, text.data(), text.size(), MSG_NOSIGNAL) > 0) {
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(connection, buffer.data(), buffer.size())) > 0;) {
      reply.append(buffer.data(), size);
    }
  }
  close(connection);
  if (reply.empty()) return {};

  sdk::HttpResponse response = {.body = reply.substr(reply.find("\r\n\r\n") + 4)};
  std::string word;
  std::istringstream(reply) >> word >> response.status;
  std::istringstream(reply.substr(reply.find("Content-Type:"))) >> word >> response.content_type;
  return response;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::vector<std::jthread> requests;
  const sdk::HttpPost post = [&](sdk::HttpRequest request, auto done) {
    requests.emplace_back(
        [request = std::move(request), done = std::move(done)] { done(Post(request)); });
  };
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
