// An HTTP client for the SDK's HTTP transport, as a game's engine would supply. Debian's HTTP
// libraries load OpenSSL, which would hide the SDK's.
#pragma once

#include <thread>
#include <utility>
#include <vector>

#include "client/sdk/examples/loopback_http.h"

namespace playvane {

// Makes each request on a thread of its own, which it adds to `threads`.
inline sdk::HttpPost LoopbackPost(std::vector<std::jthread>& threads) {
  return [&threads](sdk::HttpRequest request, auto done) {
    threads.emplace_back(
        [request = std::move(request), done = std::move(done)] { done(loopback::Post(request)); });
  };
}

}  // namespace playvane
