#pragma once

#include <functional>
#include <vector>

#include "playvane/peer/v1/peer.pb.h"
#include "server/cluster/router.h"

namespace playvane {

inline constexpr const char* kSyncMethod = "Sync";

struct Gathered {
  std::vector<peer::v1::SyncResponse> answers;
  // Whether every partition has an owner, and every other server answered.
  bool complete = true;
  // The first FailedPrecondition, which only a server that was reached can give.
  absl::Status refusal;
};

// Sends `request` to every other server, and runs `done` once they have answered or failed, or
// after `wait`. If `patient`, one that fails is waited for until it is struck off. Never blocks.
void Broadcast(Router& router, const peer::v1::SyncRequest& request, absl::Duration wait,
               bool patient, std::function<void(Gathered)> done);

}  // namespace playvane
