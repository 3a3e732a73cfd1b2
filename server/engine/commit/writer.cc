#include "server/engine/commit/writer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/time_slice.h"
#include "base/try.h"

namespace playvane {
namespace {

// The trusted time is stored with a commit once a minute, and in one of its own once an hour.
constexpr int64_t kTimeRidesAlongMs = 60'000;
constexpr int64_t kTimeCommitsMs = 3'600'000;

absl::Status EarlierCommitFailed() {
  return absl::UnavailableError("an earlier commit failed: send the request again");
}

}  // namespace

Writer::Writer(Store& store, const EngineOptions& options, std::shared_ptr<Memory> memory,
               int64_t trusted_time_ms)
    : store_(store),
      options_(options),
      clock_(options_, trusted_time_ms),
      stored_time_ms_(trusted_time_ms) {
  Start(std::move(memory));
  thread_ = std::thread([this] { Run(); });
}

Writer::~Writer() {
  if (const absl::Status status = Checkpoint(); !status.ok()) {
    spdlog::warn("stopping without a checkpoint, so the next start replays the journal: {}",
                 status.ToString());
  }
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.Signal();
  thread_.join();
}

std::shared_ptr<Memory> Writer::ForReading() const {
  const MutexLock lock(mutex_);
  return published_;
}

absl::StatusOr<std::shared_ptr<Memory>> Writer::ForWriting() const {
  const MutexLock lock(mutex_);
  if (!failure_.ok()) return failure_;
  return published_;
}

void Writer::AwaitCommit(const Memory& memory, Waiter waiter) {
  MutexLock lock(mutex_);
  if (&memory != published_.get() || !failure_.ok()) {
    lock.Unlock();
    return waiter(EarlierCommitFailed());
  }
  waiters_.push_back(std::move(waiter));
  const bool first = waiters_.size() == 1;
  lock.Unlock();
  if (first) wake_.Signal();
}

absl::Status Writer::CommitWith(const Memory& memory, const std::function<void(Commit&)>& add) {
  return Send(&memory, {.add = add});
}

absl::Status Writer::BetweenCommits(const std::function<absl::Status()>& work) {
  return Send(nullptr, {.work = work});
}

absl::Status Writer::Send(const Memory* memory, Task task) {
  std::future<absl::Status> result = task.done.get_future();
  {
    const MutexLock lock(mutex_);
    PV_TRY(failure_);
    if (memory != nullptr && memory != published_.get()) return EarlierCommitFailed();
    tasks_.push_back(std::move(task));
  }
  wake_.Signal();
  return result.get();
}

absl::Status Writer::Checkpoint() {
  const auto done = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> result = done->get_future();
  {
    const MutexLock lock(mutex_);
    PV_TRY(failure_);
    checkpoint_requests_.emplace_back([done](const absl::Status& s) { done->set_value(s); });
  }
  wake_.Signal();
  return result.get();
}

absl::Status Writer::CloseManifests() { return Send(nullptr, {.close_manifests = true}); }

absl::Status Writer::AtPosition(const Memory& memory, uint64_t after,
                                const std::function<void(uint64_t)>& work) {
  const auto raise_and_work = [&] {
    work(position_ = std::max(position_, after + 1));
    return absl::OkStatus();
  };
  return Send(&memory, {.work = raise_and_work});
}

void Writer::Discard() {
  {
    const MutexLock lock(mutex_);
    discarding_ = true;
  }
  Send(nullptr, {}).IgnoreError();
}

EngineStats Writer::Stats() const {
  const MutexLock lock(mutex_);
  EngineStats stats = stats_;
  stats.writable = failure_.ok();
  stats.journal_bytes = policy_.journal_bytes();
  stats.checkpoint_lag = policy_.Lag();
  stats.clock_doubt = Now().doubt();
  return stats;
}

void Writer::Start(std::shared_ptr<Memory> memory) {
  position_ = memory->first_position;
  policy_.Reset();
  for (const Memory::JournalRow& row : std::exchange(memory->replayed, {}))
    policy_.AddRow(row.position, row.bytes);
  dirty_.clear();
  oldest_position_ = 0;
  stale_ = false;
  // A swap, so that the old memory is freed after the lock is released.
  memory_.swap(memory);
  const MutexLock lock(mutex_);
  published_ = memory_;
}

void Writer::Run() {
  SetTimeSlice(TimeSlice::kCommits);
  while (true) {
    MutexLock lock(mutex_);
    if (failing_) {
      const Clock::time_point until =
          Clock::now() + absl::ToChronoNanoseconds(options_.retry_pause);
      while (!stopping_ && wake_.WaitUntil(mutex_, until)) {
      }
      if (stopping_) return;
      lock.Unlock();
      Retry();
      continue;
    }
    if (const Clock::time_point now = Clock::now(); !SliceDue()) {
      Clock::time_point until = std::min(sweeper_.next_time(), now + CheckpointPolicy::kLeastLag);
      if (policy_.rest_until() > now) until = std::min(until, policy_.rest_until());
      while (!stopping_ && waiters_.empty() && checkpoint_requests_.empty() && tasks_.empty() &&
             wake_.WaitUntil(mutex_, until)) {
      }
    }
    if (stopping_) return;
    // Taken before the partitions are drained, so the commit covers all that these have seen.
    std::ranges::move(waiters_, std::back_inserter(held_));
    waiters_.clear();
    running_ = std::exchange(tasks_, {});
    for (Waiter& waiter : std::exchange(checkpoint_requests_, {}))
      checkpoint_waiters_.push_back({position_, std::move(waiter)});
    const bool discarding = discarding_;
    lock.Unlock();

    if (discarding) {
      Fail(absl::UnavailableError("this server's lease has lapsed"));
      continue;
    }
    sweeper_.Step(*memory_);
    const absl::Status status = CommitOnce(
        std::ranges::any_of(running_, [](const Task& task) { return task.add != nullptr; }));
    status.ok() ? Release() : Fail(status);
  }
}

std::optional<CheckpointPolicy::Slice> Writer::SliceDue() const {
  return dirty_.empty() ? std::nullopt : policy_.Due(/*asked=*/!checkpoint_waiters_.empty());
}

std::vector<size_t> Writer::NextSlice() {
  // Players wait for a partition that is settling, and no decision is made in it.
  constexpr size_t kSettlingPlayers = 512;
  std::vector<size_t> players;
  for (const auto& held : memory_->partitions) {
    Partition& partition = *held;
    if (partition.state() != Partition::State::kSettling) continue;
    const MutexLock lock(partition.mutex);
    if (partition.dirty_players() == 0) continue;
    players.resize(memory_->partitions.size());
    players[partition.index()] = kSettlingPlayers;
    return players;
  }
  const std::optional<CheckpointPolicy::Slice> slice = SliceDue();
  if (!slice) return players;
  players.resize(memory_->partitions.size());
  std::ranges::sort(dirty_);
  dirty_.resize(std::min(dirty_.size(), slice->partitions));
  for (const auto& [since, index] : dirty_) players[index] = slice->players_each;
  return players;
}

absl::Status Writer::CommitOnce(bool always) {
  const Clock::time_point start = Clock::now();
  const std::vector<size_t> slice = NextSlice();
  Commit commit{.position = position_++};
  uint64_t needed = position_;
  size_t dirty_players = 0;
  size_t closings = 0;
  const size_t held = std::ranges::count_if(memory_->partitions, &Partition::held);
  const TrustedClock::Reading time = Now();
  const bool close_manifests = std::ranges::any_of(running_, &Task::close_manifests);
  TallyChanges tallies;
  std::vector<Id> last_ids(memory_->partitions.size(), std::numeric_limits<Id>::max());
  dirty_.clear();
  for (const auto& each : memory_->partitions) {
    Partition& partition = *each;
    if (!partition.held()) continue;
    const MutexLock lock(partition.mutex);
    sweeper_.KeepToLimit(partition, held);
    partition.Drain(commit, tallies, slice.empty() ? 0 : slice[partition.index()]);
    last_ids[partition.index()] = partition.last_id();
    // A commit that only tries the store must leave memory right if it fails.
    if (!failing_) partition.manifests().MoveTo(commit, time.latest_ms(), close_manifests);
    const uint64_t oldest = partition.oldest_position();
    PV_CHECK(oldest <= commit.position);
    commit.sections.push_back(
        {partition.index(), partition.epoch(), oldest != 0 ? oldest : commit.position});
    dirty_players += partition.dirty_players();
    closings += partition.closings();
    if (oldest == 0) continue;
    needed = std::min(needed, oldest);
    dirty_.emplace_back(oldest, partition.index());
  }
  tallies.MoveTo(commit.tallies);
  // Taken after the partitions, so that it holds every id, symbol and edition that they refer to.
  memory_->raw_ids.MoveTo(commit, last_ids);
  memory_->registry.MoveTo(commit);
  for (const Task& task : running_) {
    if (task.add) task.add(commit);
  }
  const int64_t time_unstored_ms = std::abs(time.trusted_ms - stored_time_ms_);
  if (time_unstored_ms > kTimeRidesAlongMs) commit.trusted_time_ms = time.trusted_ms;
  if (!slice.empty() || !commit.erasures.empty())
    commit.trim_before = std::min(needed, commit.position);

  const bool changes = !slice.empty() || !commit.journal.empty() || !commit.editions.empty() ||
                       !commit.symbols.empty() || !commit.names.empty() ||
                       !commit.erasures.empty() || !commit.tombstones.empty() ||
                       !commit.closed_manifests.empty();
  if (always || changes || (stored_time_ms_ != 0 && time_unstored_ms > kTimeCommitsMs)) {
    const absl::Status written = Write(commit);
    stale_ = !written.ok() && changes;
    PV_TRY(written);
  }
  for (size_t index = 0; index < slice.size(); ++index) {
    if (slice[index] == 0) continue;
    Partition& partition = *memory_->partitions[index];
    const MutexLock lock(partition.mutex);
    partition.Saved();
  }
  policy_.Update(needed, dirty_players, closings);
  if (!slice.empty()) policy_.Rest(Clock::now() - start, /*asked=*/!checkpoint_waiters_.empty());
  oldest_position_ = needed;
  return absl::OkStatus();
}

absl::Status Writer::Write(const Commit& commit) {
  const Clock::time_point start = Clock::now();
  const absl::Status written = store_.Write(commit);
  {
    const MutexLock lock(mutex_);
    ++(written.ok() ? stats_.commits : stats_.failed_commits);
    stats_.commit_time += absl::FromChrono(Clock::now() - start);
  }
  PV_TRY(written);
  if (commit.trusted_time_ms != 0) stored_time_ms_ = commit.trusted_time_ms;
  policy_.AddRow(commit.position, commit.journal.size());
  return absl::OkStatus();
}

void Writer::Release() {
  if (!policy_.HoldsReplies()) {
    for (const Waiter& waiter : held_) waiter(absl::OkStatus());
    held_.clear();
  }
  for (Task& task : std::exchange(running_, {}))
    task.done.set_value(task.work ? task.work() : absl::OkStatus());
  while (!checkpoint_waiters_.empty() && policy_.Covers(checkpoint_waiters_.front().position)) {
    checkpoint_waiters_.front().waiter(absl::OkStatus());
    checkpoint_waiters_.pop_front();
  }
}

void Writer::Fail(const absl::Status& status) {
  spdlog::error("a commit failed, so writes are refused until one succeeds: {}", status.ToString());
  const absl::Status failure(
      absl::IsResourceExhausted(status) ? status.code() : absl::StatusCode::kUnavailable,
      absl::StrCat("the database refused a commit: ", status.message()));
  failing_ = true;
  {
    const MutexLock lock(mutex_);
    failure_ = failure;
    std::ranges::move(std::exchange(tasks_, {}), std::back_inserter(running_));
    for (auto* queue : {&waiters_, &checkpoint_requests_}) {
      std::ranges::move(std::exchange(*queue, {}), std::back_inserter(held_));
    }
  }
  for (CheckpointWaiter& waiting : std::exchange(checkpoint_waiters_, {})) {
    held_.push_back(std::move(waiting.waiter));
  }
  // Other servers may go on to change the players of a leased partition, so none is read from this
  // memory again.
  for (const auto& each : memory_->partitions) {
    Partition& partition = *each;
    const MutexLock lock(partition.mutex);
    if (partition.epoch() != 0) partition.set_state(Partition::State::kAway);
  }
  // First, so that nobody who has heard of the failure reads the changes that it lost.
  stale_ = true;
  Retry();
  for (const Waiter& waiter : std::exchange(held_, {})) waiter(failure);
  for (Task& task : std::exchange(running_, {})) task.done.set_value(failure);
}

void Writer::Retry() {
  {
    const MutexLock lock(mutex_);
    stale_ |= std::exchange(discarding_, false);
  }
  if (stale_) {
    absl::StatusOr<std::shared_ptr<Memory>> memory = Memory::Recover(store_, options_);
    if (!memory.ok()) return spdlog::error("cannot recover: {}", memory.status().ToString());
    return Start(*std::move(memory));
  }
  // An empty commit shows that the store works, and makes durable whatever recovery read from an
  // uncertain one. It checkpoints nothing, so memory mostly stays right if it fails.
  dirty_.clear();
  if (!CommitOnce(/*always=*/true).ok()) return;
  const MutexLock lock(mutex_);
  if (discarding_) return;
  spdlog::info("the database takes commits again");
  failure_ = absl::OkStatus();
  failing_ = false;
}

}  // namespace playvane
