#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace playvane {

struct ListenAddress {
  // Numeric, without brackets.
  std::string ip;
  // Zero takes any free port.
  uint16_t port = 0;

  // As in "127.0.0.1:7470" or "[::1]:7470".
  std::string ToString() const;
  // Whether only this machine can reach it.
  bool loopback() const;
};

// Reads HOST:PORT. InvalidArgument unless the host is "localhost" or a numeric address, with
// IPv6 in brackets.
absl::StatusOr<ListenAddress> ParseListenAddress(absl::string_view text);

// InvalidArgument unless it is HOST:PORT that can be connected to. The host may be a name.
absl::Status CheckHostAndPort(absl::string_view text);

// Whether HOST or HOST:PORT, as in a Host header, is on loopback. Names are never resolved, since
// anyone can point one at 127.0.0.1.
bool IsLoopbackAuthority(absl::string_view authority);

// A TCP socket bound to the address, which the caller closes.
absl::StatusOr<int> BindSocket(const ListenAddress& address);

// Fails, with the system's reason, if the address cannot be bound now.
absl::Status CheckCanListen(const ListenAddress& address);

// The error for an address that could not be bound.
absl::Status CannotListen(const ListenAddress& address, absl::string_view reason);

}  // namespace playvane
