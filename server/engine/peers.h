#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/records.h"
#include "playvane/v1/insight.pb.h"

namespace playvane {

// The other servers of a shared store. Each call but the last asks them all, and waits a bounded
// time. Thread-safe.
class Peers {
 public:
  virtual ~Peers() = default;

  // As Engine::CheckpointIfCheap. The lag is the greatest allowed if some partition's owner did not
  // answer.
  virtual absl::Duration CheckpointIfCheap(bool for_export) = 0;
  virtual void Checkpoint() = 0;
  // The parts of a game's summary that each holds in memory.
  virtual std::vector<v1::GetSummaryResponse> Activities(const std::string& game) = 0;
  // Has the player's owner, which may be this server, run Engine::AnswerAboutLink. Never blocks.
  virtual void CallAboutLink(uint32_t game, const PlayerKey& player, std::string call,
                             std::function<void(absl::StatusOr<std::string>)> reply) = 0;
};

}  // namespace playvane
