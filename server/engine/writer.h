#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/engine_options.h"
#include "server/engine/memory.h"
#include "storage/store.h"

namespace playvane {

// The one thread that writes. It commits everything queued as one journal row, adds a slice of the
// checkpoint when one is due, and trims the journal behind the checkpoint. Thread-safe.
class Writer {
 public:
  using Waiter = std::function<void(const absl::Status&)>;

  Writer(Store& store, const EngineOptions& options, std::shared_ptr<Memory> memory);
  // Commits what is queued and checkpoints every player.
  ~Writer();

  // Unavailable for the moment that it takes to recover from a failed commit.
  absl::StatusOr<std::shared_ptr<Memory>> ForReading() const;
  // Fails from a failed commit until the store takes one again.
  absl::StatusOr<std::shared_ptr<Memory>> ForWriting() const;

  // Calls `waiter` once every change made to `memory` so far is committed, or cannot be.
  void AwaitCommit(const Memory& memory, Waiter waiter);
  // Waits until every change made so far is in a checkpoint.
  absl::Status Checkpoint();

  // Fills in the figures on commits and checkpoints.
  EngineStats Stats() const;
  size_t dirty_players() const { return dirty_players_; }
  // The age of the oldest committed change that no checkpoint holds.
  absl::Duration CheckpointLag() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct JournalRow {
    uint64_t position;
    size_t bytes;
    Clock::time_point time;
  };
  struct CheckpointWaiter {
    uint64_t position;
    Waiter waiter;
  };

  void Run();
  void Start(std::shared_ptr<Memory> memory);
  void SweepNext();
  // What awaits a checkpoint, as a share of what may.
  double Backlog() const;
  bool CheckpointDue() const;
  // Writes nothing if nothing has changed, unless `always`.
  absl::Status CommitOnce(bool always);
  void Release();
  void Fail(const absl::Status& status);
  void Retry();

  Store& store_;
  const EngineOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::shared_ptr<Memory> memory_;  // Only the writer's thread changes it.
  absl::Status failure_;            // Likewise.
  std::vector<Waiter> waiters_;
  std::vector<Waiter> checkpoint_requests_;
  bool stopping_ = false;
  EngineStats stats_;

  std::atomic<size_t> dirty_players_ = 0;
  std::atomic<size_t> journal_bytes_ = 0;
  std::atomic<Clock::time_point> oldest_time_ = Clock::time_point::max();

  // The rest belongs to the writer's thread.
  uint64_t position_ = 0;
  std::deque<JournalRow> journal_;  // From the oldest row that is still needed.
  size_t closings_ = 0;
  Partition* oldest_ = nullptr;  // Holds the player who has waited longest for a checkpoint.
  std::vector<Waiter> held_;
  std::deque<CheckpointWaiter> checkpoint_waiters_;
  size_t next_sweep_ = 0;
  Clock::time_point last_change_;

  std::thread thread_;
};

}  // namespace playvane
