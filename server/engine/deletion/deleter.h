#pragma once

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/background_thread.h"
#include "server/engine/commit/writer.h"
#include "server/engine/deletion/game_eraser.h"
#include "server/engine/deletion/retention.h"
#include "server/engine/engine.h"
#include "storage/store.h"

namespace playvane {

// The one thread that deletes: players and games on request, and whatever is past its retention.
// Thread-safe.
class Deleter {
 public:
  // The arguments must outlive this object.
  Deleter(Store& store, Writer& writer) : store_(store), writer_(writer) {}
  // Serves the requests that are waiting.
  ~Deleter();

  // Replies, with whether anything was held, once the files have no trace of the player. Requests
  // that wait together share one checkpoint and one scrub.
  void Delete(const TombstoneRow& tombstone, Reply<bool> reply);
  void Readmit(const TombstoneRow& tombstone, Writer::Waiter reply);

  // These three work on the caller's thread.
  absl::Status ReapplyDeletions(const std::vector<TombstoneRow>& tombstones);
  absl::Status CatchUp();
  // A deletion takes several commits, during which its partition must not leave.
  void BetweenDeletions(const std::function<void()>& change);

 private:
  struct Request {
    TombstoneRow tombstone;
    Reply<bool> reply;
  };

  void Enqueue(Request request);
  BackgroundThread::Rest Step();
  void ServeRequests() ABSL_EXCLUSIVE_LOCKS_REQUIRED(working_);
  // Says which of the players were held.
  absl::StatusOr<std::vector<bool>> Erase(const std::vector<TombstoneRow>& tombstones)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(working_);
  absl::Status RemoveBar(TombstoneRow tombstone) ABSL_EXCLUSIVE_LOCKS_REQUIRED(working_);
  // `what` names what was deleted, for an error.
  absl::Status Scrub(absl::string_view what);
  // Takes a step of retention or of erasing a game, or gives some free space back. Returns whether
  // there is more to do.
  absl::StatusOr<bool> Tidy() ABSL_EXCLUSIVE_LOCKS_REQUIRED(working_);

  Store& store_;
  Writer& writer_;
  Mutex working_ ABSL_ACQUIRED_BEFORE(mutex_);
  RetentionSweeper retention_ ABSL_GUARDED_BY(working_){store_, writer_};
  GameEraser games_ ABSL_GUARDED_BY(working_){store_, writer_, [this] { return Scrub("a game"); }};
  bool space_to_free_ ABSL_GUARDED_BY(working_) = false;
  Mutex mutex_;
  std::vector<Request> requests_ ABSL_GUARDED_BY(mutex_);
  bool begun_ = false;  // Belongs to the thread.
  BackgroundThread thread_{[this] { return Step(); }};
};

}  // namespace playvane
