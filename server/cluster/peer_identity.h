#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace playvane {

// The name in every server's certificate. What tells servers apart is the certificate itself.
inline constexpr const char* kPeerName = "peer.playvane.invalid";

// Guards one process's peer port, and is never used again. The certificate and the token are
// published in the database, so whoever can read that can be a peer. The key never leaves memory.
struct PeerIdentity {
  static absl::StatusOr<PeerIdentity> Make();

  // Takes the same time however much of `offered` is right.
  bool Accepts(const std::string& offered) const;

  std::string certificate;  // PEM, signed by its own key.
  std::string key;          // PEM.
  std::string token;
};

}  // namespace playvane
