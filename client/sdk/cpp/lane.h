// One ordered queue of batches. A hash of the player's id picks the lane for all their events.
// Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/backoff.h"
#include "client/sdk/cpp/batch_limit.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/verdict.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {

// Sends each player's events oldest first, with one batch in flight, which keeps their order. An
// event is *settled* once the server has stored or rejected it. A lane has no thread, clock or I/O.
// Not thread-safe.
class Lane {
 public:
  // `options` must outlive the lane. `seed` drives the jitter.
  Lane(const ClientOptions& options, uint32_t seed);

  void Push(QueuedEvent event);
  // Takes events that were held back, oldest first, and puts each at its position in the queue.
  void Merge(std::vector<QueuedEvent> events);

  // When the next batch may go. Clock::time_point::max() if one is in flight, or there is none.
  Clock::time_point ready_at() const;
  // Returns a serialised IngestRequest of the oldest events, which are then in flight.
  // With `only_player`, it takes that player's events alone, and ignores ready_at: see MayOvertake.
  std::string StartBatch(std::optional<size_t> only_player = std::nullopt);
  // Settles the events of the batch in flight on which `reply` gives the server's verdict. The
  // others stay at the front of the queue.
  void FinishBatch(const Reply& reply, Clock::time_point now, Report& report);
  // The recoveries that acknowledgements have shown to begin or end, without their favourites.
  std::vector<ShiftNotice> TakeNotices();
  // Forgets earlier failures, so that the next batch may go at once.
  void ResetBackoff();
  // Gives up every event, in flight or not. Those in the spool are not counted as dropped.
  void DropAll(Report& report);

  // The position of the oldest event that is not settled, if any.
  std::optional<uint64_t> oldest() const;
  // Whether an event of this player before `position` is not settled. It searches the queue.
  // Players are given by their hashes.
  bool Holds(size_t player, uint64_t position) const;
  // Searches the queue once, after which IsDraining says cheaply whether any of the player's events
  // is still in it. Call it again if more of theirs are added.
  void WatchDrain(size_t player);
  bool IsDraining(size_t player) const { return draining_.contains(player); }

  // Whether the lane is pausing after UNAVAILABLE or a refusal. One player can bring either on a
  // whole batch, as when a cluster cannot reach them, so the others may get through on their own.
  bool blocked() const {
    return entries_.empty() && (failure_.code == Code::kUnavailable || refusal() != nullptr);
  }
  // The failure that began this pause, if it is of a kind that seldom passes within a question's
  // deadline, such as an unknown game. Otherwise null.
  const Reply* refusal() const;
  // Whether a batch of this player alone may go now. One that fails is the player's last in this
  // pause, so an outage costs few calls.
  bool MayOvertake(size_t player) const { return blocked() && !failed_alone_.contains(player); }

 private:
  // One SessionEvents of the batch in flight. Its numbers are in sent_, at the same index.
  struct Entry {
    SessionState* session;
    // After the reply: the events from this number on must be sent again.
    uint64_t resend_from = 0;
  };

  static constexpr size_t kNotInBatch = SIZE_MAX;
  // In a lane that never empties, the players who are set aside wait for this many batches.
  static constexpr int kBatchesPastSetAside = 16;

  void Settle(const v1::IngestResponse& response, Clock::time_point now, Report& report);
  void NoteFailedCall(Reply failure, Clock::time_point now, Report& report);
  static void SettleEntry(const v1::SessionAck& ack, const SentEntry& sent, Entry& entry,
                          Report& report);
  void NotePhase(const v1::SessionAck& ack, const SessionState& session);
  // Removes the settled events from the queue. Returns how many there were.
  size_t RemoveSettled(Clock::time_point now, Report& report);
  // Pauses the lane after a batch that settled nothing.
  void BackOff(Reply failure, Clock::time_point now);
  void ForgetBatch();

  const ClientOptions& options_;
  std::minstd_rand random_;
  // The batch in flight is among the first entry_of_event_.size() of these.
  std::deque<QueuedEvent> events_;
  std::vector<Entry> entries_;
  std::vector<SentEntry> sent_;
  size_t sent_bytes_ = 0;
  BatchLimit limit_;
  // An index into entries_, or kNotInBatch.
  std::vector<size_t> entry_of_event_;
  // Set if the batch in flight is of one player who overtook the others.
  std::optional<size_t> only_player_;
  // The players whose recovery has been announced as begun, and not yet as ended.
  std::unordered_set<std::string> recovering_;
  std::vector<ShiftNotice> notices_;
  // How many events are left of each player given to WatchDrain. Never zero.
  std::unordered_map<size_t, size_t> draining_;
  Backoff backoff_;
  // What began this pause. kOk if there is none.
  Reply failure_;
  std::unordered_set<size_t> failed_alone_;
  // Players whose oldest event was refused in a call of its own, as when it is over a proxy's
  // limit. The others' events go first, so that it does not hold up the whole lane.
  std::unordered_set<size_t> set_aside_;
  int batches_past_set_aside_ = 0;
};

inline Lane& LaneOf(std::vector<Lane>& lanes, size_t player) {
  return lanes[player % lanes.size()];
}

}  // namespace playvane::sdk
