#include <stdexcept>

#include "client/sdk/c/host.h"

namespace playvane::c {

std::unique_ptr<sdk::Transport> BuiltInTransport(const sdk::ClientOptions& /*options*/) {
  throw std::invalid_argument(
      "this library has no gRPC: call playvane_client_new_with_host, and set host.post");
}

}  // namespace playvane::c
