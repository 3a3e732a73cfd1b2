// A blocking HTTP client for a server on this machine. A game uses its engine's instead.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#endif

#include <array>
#include <cctype>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <string>
#include <thread>
#include <utility>

#include "client/sdk/http_transport.h"

namespace loopback {

// Sends `text`, and returns all that comes back before the connection ends or goes silent.
inline std::string Exchange(uint16_t port, const std::string& text,
                            std::chrono::milliseconds patience) {
  // A timeout of zero would mean none.
  const int64_t ms = patience.count() + 1;
#ifdef _WIN32
  static WSADATA winsock;
  [[maybe_unused]] static const int kStarted = WSAStartup(MAKEWORD(2, 2), &winsock);
  const auto close = closesocket;
  const auto timeout = static_cast<DWORD>(ms);
#else
  const timeval timeout = {static_cast<time_t>(ms / 1000),
                           static_cast<suseconds_t>(ms % 1000 * 1000)};
#endif
#ifdef MSG_NOSIGNAL
  const int flags = MSG_NOSIGNAL;
#else
  const int flags = 0;
#endif
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const auto connection = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, reinterpret_cast<const char*>(&timeout),
             sizeof timeout);
  std::string reply;
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      send(connection, text.data(), static_cast<int>(text.size()), flags) > 0) {
    std::array<char, 4096> buffer{};
    for (int64_t size = 0; (size = recv(connection, buffer.data(), buffer.size(), 0)) > 0;) {
      reply.append(buffer.data(), size);
    }
  }
  close(connection);
  return reply;
}

// Speaks HTTP/1.0 to the URL's port on 127.0.0.1, whatever its host is.
inline playvane::sdk::HttpResponse Post(const playvane::sdk::HttpRequest& request) {
  const std::string& url = request.url;
  std::string text =
      "POST " + url.substr(url.find('/', url.rfind(':'))) + " HTTP/1.0\r\nHost: 127.0.0.1\r\n";
  for (const auto& [name, value] : request.headers) {
    text.append(name).append(": ").append(value).append("\r\n");
  }
  text += "Content-Length: " + std::to_string(request.body.size()) + "\r\n\r\n" + request.body;
  const auto port = static_cast<uint16_t>(std::atoi(url.c_str() + url.rfind(':') + 1));
  const std::string reply = Exchange(port, text, request.timeout);
  const size_t head_end = reply.find("\r\n\r\n");
  if (head_end == std::string::npos) return {};

  playvane::sdk::HttpResponse response = {.body = reply.substr(head_end + 4)};
  std::istringstream head(reply.substr(0, head_end));
  std::string word;
  head >> word >> response.status;
  for (size_t length = 0; head >> word;) {
    for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (word == "content-type:") head >> response.content_type;
    if (word == "content-length:" && head >> length && length != response.body.size()) return {};
  }
  return response;
}

// An HttpPost.
inline void PostInBackground(playvane::sdk::HttpRequest request,
                             std::function<void(playvane::sdk::HttpResponse)> done) {
  std::thread([request = std::move(request), done = std::move(done)] {
    done(Post(request));
  }).detach();
}

}  // namespace loopback
