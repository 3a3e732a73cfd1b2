#include "server/engine/deletion/deleter.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

constexpr auto kRetentionPause = std::chrono::seconds(5);
// Longer in all than any of the server's own reads can last.
constexpr int kScrubAttempts = 30;
constexpr auto kScrubPause = std::chrono::milliseconds(200);

}  // namespace

Deleter::~Deleter() {
  thread_.Stop();
  const MutexLock working(working_);
  ServeRequests();
}

void Deleter::Delete(const TombstoneRow& tombstone, Reply<bool> reply) {
  Enqueue({tombstone, std::move(reply)});
}

void Deleter::Readmit(const TombstoneRow& tombstone, Writer::Waiter reply) {
  Enqueue({{tombstone.key, tombstone.game, 0, /*bars=*/false},
           [reply = std::move(reply)](const absl::StatusOr<bool>& done) { reply(done.status()); }});
}

void Deleter::Enqueue(Request request) {
  MutexLock lock(mutex_);
  if (requests_.size() >= limits::kWaitingCallsPerGame) {
    lock.Unlock();
    return request.reply(absl::ResourceExhaustedError(absl::StrCat(
        "overloaded: the limit of ", limits::kWaitingCallsPerGame, " deletions are waiting")));
  }
  requests_.push_back(std::move(request));
  thread_.Wake();
}

absl::Status Deleter::ReapplyDeletions(const std::vector<TombstoneRow>& tombstones) {
  const MutexLock working(working_);
  return Erase(tombstones).status();
}

absl::Status Deleter::CatchUp() {
  const MutexLock working(working_);
  PV_TRY(writer_.CloseManifests());
  for (bool more = true; more;) {
    PV_ASSIGN(more, Tidy());
  }
  return absl::OkStatus();
}

void Deleter::BetweenDeletions(const std::function<void()>& change) {
  const MutexLock working(working_);
  change();
}

BackgroundThread::Rest Deleter::Step() {
  // A start has enough to do.
  if (!std::exchange(begun_, true)) return kRetentionPause;
  const MutexLock working(working_);
  ServeRequests();
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<bool> more = writer_.ForWriting().ok() ? Tidy() : false;
  if (!more.ok())
    spdlog::warn("dropping old data will be tried again: {}", more.status().ToString());
  // Resting as long as the step took leaves the writer at least half its time.
  return more.value_or(false) ? std::chrono::steady_clock::now() - start : kRetentionPause;
}

void Deleter::ServeRequests() {
  MutexLock lock(mutex_);
  const std::vector<Request> requests = std::exchange(requests_, {});
  lock.Unlock();
  std::vector<TombstoneRow> tombstones;
  std::vector<const Request*> deletions;
  for (const Request& request : requests) {
    if (!writer_.ForReading()->PartitionOf(request.tombstone.key).serving()) {
      request.reply(Moved());
    } else if (request.tombstone.bars) {
      tombstones.push_back(request.tombstone);
      deletions.push_back(&request);
    } else {
      const absl::Status lifted = RemoveBar(request.tombstone);
      lifted.ok() ? request.reply(true) : request.reply(lifted);
    }
  }
  if (deletions.empty()) return;
  const absl::StatusOr<std::vector<bool>> held = Erase(tombstones);
  for (size_t i = 0; i < deletions.size(); ++i) {
    held.ok() ? deletions[i]->reply(bool{(*held)[i]}) : deletions[i]->reply(held.status());
  }
}

absl::StatusOr<std::vector<bool>> Deleter::Erase(const std::vector<TombstoneRow>& tombstones) {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer_.ForWriting());
  // A failed commit may have taken the partitions away since they were looked at.
  for (const TombstoneRow& tombstone : tombstones) {
    if (!memory->PartitionOf(tombstone.key).serving()) return Moved();
  }
  for (const TombstoneRow& tombstone : tombstones) {
    Partition& partition = memory->PartitionOf(tombstone.key);
    const MutexLock lock(partition.mutex);
    partition.Bar(tombstone.key);
  }
  const absl::Cleanup forget = [&] {
    for (const TombstoneRow& tombstone : tombstones) {
      Partition& partition = memory->PartitionOf(tombstone.key);
      const MutexLock lock(partition.mutex);
      partition.Forget(tombstone.key);
    }
  };
  PV_TRY(writer_.Checkpoint());

  // Barred and checkpointed, their rows cannot change, and so are read with no partition locked.
  std::vector<DoomedPlayer> players(tombstones.size());
  std::vector<bool> held(tombstones.size());
  for (size_t i = 0; i < players.size(); ++i) {
    PV_ASSIGN(const std::optional<PlayerRow> row, store_.FindPlayer(tombstones[i].key));
    held[i] = row && !row->barred();
    if (!held[i]) continue;
    PV_ASSIGN(players[i], DoomedPlayer::Read(store_, *row, /*expired=*/false));
  }
  // All in one commit, or a second request for a player would take them out of the tallies again.
  PV_TRY(writer_.AtPosition(*memory, 0, [&](uint64_t /*position*/) {
    for (size_t i = 0; i < players.size(); ++i) {
      Partition& partition = memory->PartitionOf(tombstones[i].key);
      const MutexLock lock(partition.mutex);
      if (held[i]) partition.Erase(std::move(players[i]));
      partition.AddTombstone(tombstones[i]);
    }
  }));
  PV_TRY(writer_.CommitWith(*memory, [](Commit& /*commit*/) {}));
  PV_TRY(Scrub("the player"));
  return held;
}

absl::Status Deleter::RemoveBar(TombstoneRow tombstone) {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer_.ForWriting());
  PV_ASSIGN(const std::optional<PlayerRow> row, store_.FindPlayer(tombstone.key));
  if (!row || !row->barred()) return absl::OkStatus();
  tombstone.time_ms = row->first_ms;
  return writer_.CommitWith(*memory,
                            [&](Commit& commit) { commit.tombstones.push_back(tombstone); });
}

absl::Status Deleter::Scrub(absl::string_view what) {
  absl::Status status;
  for (int attempt = 0; attempt < kScrubAttempts && writer_.ForWriting().ok(); ++attempt) {
    if (attempt > 0) std::this_thread::sleep_for(kScrubPause);
    status = writer_.BetweenCommits([this] { return store_.Scrub(); });
    if (status.ok()) return status;
    if (!absl::IsAborted(status)) break;
  }
  if (absl::IsDataLoss(status)) {
    return absl::DataLossError(
        absl::StrCat(what, " is deleted, but traces remain in the files: ", status.message()));
  }
  return absl::UnavailableError(
      absl::StrCat(what,
                   " is deleted, but traces remain in the files while a backup or another "
                   "reader is at work, or the disk fails: call again. ",
                   status.message()));
}

absl::StatusOr<bool> Deleter::Tidy() {
  PV_ASSIGN(const bool expired, retention_.Step());
  PV_ASSIGN(const bool erased, games_.Step());
  const bool stepped = expired || erased;
  if (stepped || !space_to_free_) {
    space_to_free_ |= stepped;
    return stepped;
  }
  bool more = false;
  PV_TRY(writer_.BetweenCommits([&] {
    PV_ASSIGN(more, store_.Shrink());
    return absl::OkStatus();
  }));
  return space_to_free_ = more;
}

}  // namespace playvane
