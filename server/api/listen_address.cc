#include "server/api/listen_address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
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

std::optional<std::string> NumericIp(absl::string_view host) {
  if (absl::EqualsIgnoreCase(host, "localhost")) return "127.0.0.1";
  const bool v6 = absl::StartsWith(host, "[") && absl::EndsWith(host, "]");
  const int family = v6 ? AF_INET6 : AF_INET;
  const std::string ip(v6 ? host.substr(1, host.size() - 2) : host);
  in6_addr parsed{};
  if (inet_pton(family, ip.c_str(), &parsed) != 1) return std::nullopt;
  // Written back, so that each address has one spelling.
  char canonical[INET6_ADDRSTRLEN];
  return inet_ntop(family, &parsed, canonical, sizeof canonical);
}

}  // namespace

std::string ListenAddress::ToString() const {
  return absl::StrContains(ip, ':') ? absl::StrCat("[", ip, "]:", port)
                                    : absl::StrCat(ip, ":", port);
}

bool ListenAddress::loopback() const { return ip == "::1" || absl::StartsWith(ip, "127."); }

absl::Status CheckHostAndPort(absl::string_view text) {
  const auto [host, port_text] = SplitHostAndPort(text);
  const bool name = !host.empty() && std::ranges::all_of(host, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-._", c);
  });
  if (uint32_t port = 0; (name || NumericIp(host)) && absl::SimpleAtoi(port_text, &port) &&
                         port > 0 && port <= std::numeric_limits<uint16_t>::max()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", text, "\" is not HOST:PORT with a port from 1 to 65535, and IPv6 in brackets"));
}

absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text) {
  const auto [host, port_text] = SplitHostAndPort(text);
  uint32_t port = 0;
  if (!absl::SimpleAtoi(port_text, &port) || port > std::numeric_limits<uint16_t>::max()) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", text, "\" is not HOST:PORT with a port from 0 to 65535"));
  }
  std::optional<std::string> ip = NumericIp(host);
  if (!ip) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the host in \"", text,
        "\" must be localhost or a numeric address, such as 127.0.0.1, 0.0.0.0 or [::]"));
  }
  return ListenAddress{*std::move(ip), static_cast<uint16_t>(port)};
}

bool IsLoopbackAuthority(absl::string_view authority) {
  const std::optional<std::string> ip = NumericIp(SplitHostAndPort(authority).first);
  return ip && ListenAddress{*ip}.loopback();
}

absl::StatusOr<int> BindSocket(const ListenAddress& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = absl::StrCat(address.port);
  if (const int error = getaddrinfo(address.ip.c_str(), port.c_str(), &hints, &found)) {
    return CannotListen(address, gai_strerror(error));
  }
  const int bound = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  const int off = 0;
  // The closed connections of an earlier run do not hold the port, and [::] takes IPv4 as well.
  const bool ok = bound >= 0 && setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                  (found->ai_family != AF_INET6 ||
                   setsockopt(bound, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off) == 0) &&
                  bind(bound, found->ai_addr, found->ai_addrlen) == 0;
  const int error = errno;
  freeaddrinfo(found);
  if (ok) return bound;
  if (bound >= 0) close(bound);
  return CannotListen(address, std::system_category().message(error));
}

absl::Status CheckCanListen(const ListenAddress& address) {
  const absl::StatusOr<int> probe = BindSocket(address);
  if (probe.ok()) close(*probe);
  return probe.status();
}

absl::Status CannotListen(const ListenAddress& address, absl::string_view reason) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot listen on ", address.ToString(), ": ", reason));
}

}  // namespace playvane
