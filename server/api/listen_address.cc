#include "server/api/listen_address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

// The port is empty if there is none.
std::pair<absl::string_view, absl::string_view> SplitHostAndPort(absl::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos || absl::EndsWith(text, "]")) return {text, ""};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

std::optional<std::string> LoopbackIp(absl::string_view host) {
  if (absl::EqualsIgnoreCase(host, "localhost")) return "127.0.0.1";
  if (host == "[::1]") return "::1";
  std::string ip(host);
  in_addr parsed{};
  if (absl::StartsWith(ip, "127.") && inet_pton(AF_INET, ip.c_str(), &parsed) == 1) return ip;
  return std::nullopt;
}

}  // namespace

std::string ListenAddress::ToString() const {
  return absl::StrContains(ip, ':') ? absl::StrCat("[", ip, "]:", port)
                                    : absl::StrCat(ip, ":", port);
}

absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text) {
  const auto [host, port_text] = SplitHostAndPort(text);
  uint32_t port = 0;
  if (!absl::SimpleAtoi(port_text, &port) || port > std::numeric_limits<uint16_t>::max()) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", text, "\" is not HOST:PORT with a port from 0 to 65535"));
  }
  std::optional<std::string> ip = LoopbackIp(host);
  if (!ip) {
    return absl::InvalidArgumentError(
        absl::StrCat("will not listen on \"", text,
                     "\": callers are not authenticated, so the host must be a loopback address "
                     "(127.0.0.1, [::1] or localhost)"));
  }
  return ListenAddress{*std::move(ip), static_cast<uint16_t>(port)};
}

bool IsLoopbackAuthority(absl::string_view authority) {
  return LoopbackIp(SplitHostAndPort(authority).first).has_value();
}

absl::Status CheckCanListen(const ListenAddress& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = absl::StrCat(address.port);
  if (const int error = getaddrinfo(address.ip.c_str(), port.c_str(), &hints, &found)) {
    return CannotListen(address, gai_strerror(error));
  }
  const int probe = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // As both servers do, so that the closed connections of an earlier run do not count.
  const int reuse = 1;
  const bool bound = probe >= 0 &&
                     setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
                     bind(probe, found->ai_addr, found->ai_addrlen) == 0;
  const int error = errno;
  if (probe >= 0) close(probe);
  freeaddrinfo(found);
  return bound ? absl::OkStatus() : CannotListen(address, std::system_category().message(error));
}

absl::Status CannotListen(const ListenAddress& address, absl::string_view reason) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot listen on ", address.ToString(), ": ", reason));
}

}  // namespace playvane
