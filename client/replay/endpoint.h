#pragma once

#include <string>
#include <utility>

#include "client/sdk/transport.h"

namespace playvane {

// A server, and how to be let in. An address alone stands for one with no keys or TLS.
struct Endpoint {
  Endpoint() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Endpoint(std::string host_and_port, sdk::Access way_in = {})
      : address(std::move(host_and_port)), access(std::move(way_in)) {}

  // HOST:PORT of the gRPC port.
  std::string address;
  sdk::Access access;
};

}  // namespace playvane
