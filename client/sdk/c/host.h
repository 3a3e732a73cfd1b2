// Turns a C host's HTTP client, thread and files into the SDK's. Not part of the public API.
#pragma once

#include <memory>

#include "client/sdk/client.h"
#include "client/sdk/playvane.h"

namespace playvane::c {

// Sets the thread and the files in `options`. Throws if one of the files' functions is missing.
void UseHost(const playvane_host& host, sdk::ClientOptions& options);

// Reaches options.server through host.post.
std::unique_ptr<sdk::Transport> HostTransport(const playvane_host& host,
                                              const sdk::ClientOptions& options);

// Reaches it through gRPC. Throws in the library that is built without.
std::unique_ptr<sdk::Transport> BuiltInTransport(const sdk::ClientOptions& options);

}  // namespace playvane::c
