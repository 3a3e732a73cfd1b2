#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/mutex.h"
#include "server/engine/commit/checkpoint_policy.h"
#include "server/engine/commit/sweeper.h"
#include "server/engine/deletion/trusted_clock.h"
#include "server/engine/engine_options.h"
#include "server/engine/memory.h"

namespace playvane {

// The one thread that writes. It commits everything queued as one journal row, adds a slice of the
// checkpoint when one is due, and trims the journal behind the checkpoint. Thread-safe.
class Writer {
 public:
  using Waiter = std::function<void(const absl::Status&)>;

  // `store` and `options` must outlive it. `trusted_time_ms` is the stored one.
  Writer(Store& store, const EngineOptions& options, std::shared_ptr<Memory> memory,
         int64_t trusted_time_ms);
  // Commits what is queued and checkpoints every player.
  ~Writer();

  // After a failed commit, this is the memory from before until the new one is ready.
  std::shared_ptr<Memory> ForReading() const;
  // Fails from a failed commit until the store takes one again.
  absl::StatusOr<std::shared_ptr<Memory>> ForWriting() const;

  // Calls `waiter` once every change made to `memory` so far is committed, or cannot be.
  void AwaitCommit(const Memory& memory, Waiter waiter);
  // Waits for a commit of `memory` to which `add` has added. It runs on the writer's thread.
  absl::Status CommitWith(const Memory& memory, const std::function<void(Commit&)>& add);
  // Runs `work` on the writer's thread, between two commits, and waits for it.
  absl::Status BetweenCommits(const std::function<absl::Status()>& work);
  // Waits until every change made so far is in a checkpoint.
  absl::Status Checkpoint();
  // Waits until exports and retention can see all that checkpoints have stored so far.
  absl::Status CloseManifests();

  TrustedClock::Reading Now() const { return clock_.Read(); }

  // Runs `work` between two commits of `memory`, and waits for it. It is given the next commit's
  // position, which is made higher than `after`.
  absl::Status AtPosition(const Memory& memory, uint64_t after,
                          const std::function<void(uint64_t)>& work);
  // Throws memory away, as a failed commit does, even one that was rebuilt a moment ago.
  void Discard();

  // Fills in the figures on commits and checkpoints.
  EngineStats Stats() const;
  const CheckpointPolicy& policy() const { return policy_; }
  // No journal row below this is needed.
  uint64_t oldest_position() const { return oldest_position_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct CheckpointWaiter {
    uint64_t position;
    Waiter waiter;
  };

  // At most one of the first two is set.
  struct Task {
    std::function<void(Commit&)> add;
    std::function<absl::Status()> work;
    bool close_manifests = false;
    std::promise<absl::Status> done;
  };

  absl::Status Send(const Memory* memory, Task task);
  void Run();
  void Start(std::shared_ptr<Memory> memory);

  std::optional<CheckpointPolicy::Slice> SliceDue() const;
  // How many players the next commit checkpoints, by partition. Empty if it takes no slice.
  std::vector<size_t> NextSlice();
  // Writes nothing if nothing has changed, unless `always`.
  absl::Status CommitOnce(bool always);
  absl::Status Write(const Commit& commit);
  // Answers whoever the last commit has satisfied.
  void Release();
  void Fail(const absl::Status& status);
  void Retry();

  Store& store_;
  const EngineOptions& options_;
  mutable TrustedClock clock_;

  mutable Mutex mutex_;
  CondVar wake_;
  // These two are for other threads, and copy what the writer's thread has.
  std::shared_ptr<Memory> published_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  std::vector<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  std::vector<Waiter> checkpoint_requests_ ABSL_GUARDED_BY(mutex_);
  std::vector<Task> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  bool discarding_ ABSL_GUARDED_BY(mutex_) = false;  // Until memory begins to be rebuilt.
  EngineStats stats_ ABSL_GUARDED_BY(mutex_);
  std::atomic<uint64_t> oldest_position_ = 0;

  // The rest belongs to the writer's thread.
  std::shared_ptr<Memory> memory_;
  bool failing_ = false;
  CheckpointPolicy policy_{options_};
  Sweeper sweeper_{options_.live_sessions};
  uint64_t position_ = 0;
  int64_t stored_time_ms_;  // The last Commit::trusted_time_ms.
  // The partitions that await a checkpoint, each after the position since which it has.
  std::vector<std::pair<uint64_t, uint32_t>> dirty_;
  std::vector<Waiter> held_;
  std::vector<Task> running_;
  bool stale_ = false;  // Whether memory holds changes that a failed commit lost.
  std::deque<CheckpointWaiter> checkpoint_waiters_;
  std::thread thread_;
};

}  // namespace playvane
