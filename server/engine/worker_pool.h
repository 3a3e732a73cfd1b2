#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "server/engine/limits.h"

namespace playvane {

// Threads for work that may block. Lanes take turns, and each lane's tasks start in the order
// posted. Thread-safe.
class WorkerPool {
 public:
  explicit WorkerPool(unsigned threads, size_t most_waiting = limits::kWaitingCallsPerGame);
  // Runs every task already posted, then joins.
  ~WorkerPool();

  // For the server's own work, which is never refused.
  void Post(std::function<void()> task);
  // For a caller's. A lane stands for a game, so that none starves another. ResourceExhausted, and
  // the task never runs, if `most_waiting` tasks wait in the lane.
  absl::Status Offer(uint64_t lane, std::function<void()> task);

 private:
  absl::Status Add(uint64_t lane, size_t most, std::function<void()> task);
  void Work();

  const size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::map<uint64_t, std::deque<std::function<void()>>> lanes_;  // None is empty.
  uint64_t last_lane_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace playvane
