// Finds the distractions that the server wants out of live scenes. Not part of the public API.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/verdict.h"

namespace playvane::sdk {

// Passes on each of the acknowledgement's withdrawals that is still in the session's scene, once.
void NoteWithdrawals(const Acknowledgement& ack, SessionState& session, Updates& updates);

// An idle player gets no acknowledgements, so this says when a session needs a *check*, which is an
// entry with no events. A session is watched while its scene holds distractions and the game holds
// its handle. It has no thread, clock or I/O. Not thread-safe.
class SceneWatch {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `options` must outlive the watch.
  explicit SceneWatch(const ClientOptions& options) : options_(options) {}

  // Takes each event, in the order tracked.
  void Follow(const QueuedEvent& event);
  // The sessions to check now.
  std::vector<std::shared_ptr<SessionState>> TakeDue(Time now);
  // When TakeDue next has something to do, unless an event comes first.
  Time due() const { return due_; }

 private:
  const ClientOptions& options_;
  std::vector<std::weak_ptr<SessionState>> sessions_;
  Time due_ = Time::max();
};

}  // namespace playvane::sdk
