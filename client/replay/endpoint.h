#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "client/sdk/transport.h"

namespace playvane {

// A server, and the key and TLS that it asks for. An address alone means that it asks for neither.
struct Endpoint {
  Endpoint() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Endpoint(std::string host_and_port, sdk::Access credentials = {})
      : address(std::move(host_and_port)), access(std::move(credentials)) {}

  // Takes an address as people give it: HOST:PORT, a URL of either port, or the URL of any of the
  // dashboard's pages. An error does not quote it, since it may hold a password.
  absl::Status SetAddress(const std::string& typed);
  bool is_url() const;

  // A URL is asked, without the key, whether it speaks HTTP or gRPC, which can block for some
  // seconds. Calls go to the host and port that `address` names, and never to another.
  std::unique_ptr<sdk::Transport> Connect() const;

  // HOST:PORT of the gRPC port, or an http:// or https:// URL with no query. Commas separate the
  // servers of a cluster.
  std::string address;
  sdk::Access access;
  // The game on the dashboard's page, if SetAddress was given one.
  std::string game;
};

}  // namespace playvane
