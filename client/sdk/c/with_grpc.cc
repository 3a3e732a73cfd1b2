#include "client/sdk/c/host.h"

namespace playvane::c {

std::unique_ptr<sdk::Transport> BuiltInTransport(const sdk::ClientOptions& options) {
  return sdk::MakeGrpcTransport(options.server, options.access);
}

}  // namespace playvane::c
