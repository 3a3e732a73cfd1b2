// One ordered queue of batches. A hash of the player's id picks the lane for all their events.
// Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/backoff.h"
#include "client/sdk/cpp/batch_limit.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/step_reply.h"
#include "client/sdk/cpp/verdict.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {

// Stands for a question that waits for events.
using Ticket = uint64_t;

// Sends each player's events oldest first, with one batch in flight, which keeps their order. An
// event is *settled* once the server has stored or rejected it. Players are given by their hashes.
//
// A failure starts a pause, in which the players whose events failed *rest*. If they failed alone,
// the others go on. If the whole call did, the others wait too, except that a question may be
// worth a try: one unreachable player in a cluster looks just like an outage.
//
// A lane has no thread, clock or I/O. Not thread-safe.
class Lane {
 public:
  struct Batch {
    // A serialised StepRequest. Empty if there turned out to be nothing to send.
    std::string request;
    // A ticket for each wait that ends if the batch is settled.
    std::vector<Ticket> completes;
  };

  // `options` must outlive the lane. `seed` drives the jitter.
  Lane(const ClientOptions& options, uint32_t seed);

  void Push(QueuedEvent event);
  // Takes events that were held back, oldest first, and puts each at its position in the queue.
  void Merge(std::vector<QueuedEvent> events);
  // Asks for an acknowledgement of the session, with events or without. If that fails, it is
  // neither repeated nor reported.
  void Check(const std::shared_ptr<SessionState>& session);

  // Whether any event of the player is not settled.
  bool Holds(size_t player) const { return backlogs_.contains(player); }
  // Has FinishBatch give `ticket` back once the player's events so far are settled. The lane must
  // hold some.
  void Await(size_t player, Ticket ticket);
  void StopAwaiting(size_t player, Ticket ticket);
  // The tickets that wait for a resting player, if the failure is of a kind that seldom passes
  // within a question's deadline, such as an unknown game. Each comes with that failure.
  std::vector<std::pair<Ticket, Reply>> Hopeless(Clock::time_point now) const;

  // When the next batch may go. Clock::time_point::max() if one is in flight, or there is none.
  Clock::time_point ready_at() const;
  // Takes the oldest events that may go, which are then in flight. Wait for ready_at first.
  Batch StartBatch(Clock::time_point now);
  // Makes room for a question of this size in the batch just started. False if there is none.
  bool Carry(size_t bytes);
  // Settles the events of the batch in flight on which `reply` gives the server's verdict. The
  // others stay at the front of the queue. Returns a ticket for each wait that has ended.
  std::vector<Ticket> FinishBatch(StepReply& reply, Clock::time_point now, Report& report);

  // The recoveries that acknowledgements have shown to begin or end, without their favourites.
  std::vector<ShiftNotice> TakeNotices();
  // Forgets earlier failures, so that the next batch may go at once.
  void ResetBackoff() { backoff_ = {}; }
  // Gives up every event, in flight or not. Those in the spool are not counted as dropped.
  void DropAll(Report& report);

  // The position of the oldest event that is not settled, if any.
  std::optional<uint64_t> oldest() const;

 private:
  static constexpr size_t kNotInBatch = SIZE_MAX;

  // Counts a player's events since the lane last had none of theirs.
  struct Backlog {
    uint64_t pushed = 0;
    uint64_t settled = 0;
    // While a batch is filled: how many it has, and the index of their latest entry.
    uint64_t batched = 0;
    size_t latest_entry = kNotInBatch;
  };

  // A wait that ends when the player's Backlog::settled reaches `until`.
  struct Waiter {
    Ticket ticket;
    uint64_t until;
  };

  // One SessionEvents of the batch in flight. Its numbers are in sent_, at the same index.
  struct Entry {
    SessionState* session;
    // Null for a check.
    Backlog* backlog;
    std::string bytes;
    // After the reply: the events from this number on must be sent again.
    uint64_t resend_from = 0;
  };

  bool MayGoInPause(size_t player) const;
  bool HasWorkInPause() const;
  // Counts `bytes` as one more part of the batch, unless they do not fit. The first always does.
  bool Reserve(size_t bytes);
  void AddEvents();
  void AddChecks();
  void OpenEntry(SessionState& session, Backlog* backlog, SentEntry numbers, bool restored);

  void Settle(const std::vector<Acknowledgement>& acks, Clock::time_point now, Report& report);
  void NoteFailedCall(Reply failure, Clock::time_point now, Report& report);
  static void SettleEntry(const Acknowledgement& ack, const SentEntry& sent, Entry& entry,
                          Report& report);
  void NotePhase(const Acknowledgement& ack, const SessionState& session);
  // Counts settled events of the entry's player, and ends the waits for them.
  void NoteSettled(const Entry& entry, uint64_t events);
  void RemoveSettled(Clock::time_point now, Report& report);
  void ForgetBatch();

  const ClientOptions& options_;
  std::minstd_rand random_;
  // The batch in flight is among the first entry_of_event_.size() of these.
  std::deque<QueuedEvent> events_;
  std::deque<std::weak_ptr<SessionState>> checks_;
  // Only of players who have events here.
  std::unordered_map<size_t, Backlog> backlogs_;
  // By player. Each list is in order of `until`, and never empty.
  std::unordered_map<size_t, std::vector<Waiter>> waiters_;
  std::vector<Ticket> ended_waits_;

  std::vector<Entry> entries_;
  std::vector<SentEntry> sent_;
  // An index into entries_, or kNotInBatch.
  std::vector<size_t> entry_of_event_;
  // Keeps alive the sessions that the batch checks.
  std::vector<std::shared_ptr<SessionState>> checked_;
  size_t sent_bytes_ = 0;
  // Events, checks and questions.
  size_t sent_parts_ = 0;
  size_t sent_questions_ = 0;
  // Whether the batch left during a pause, which its failure then does not lengthen.
  bool sent_in_pause_ = false;
  BatchLimit limit_;

  Backoff backoff_;
  // Each has events here, and is given with the failure of those.
  std::unordered_map<size_t, std::shared_ptr<const Reply>> resting_;
  // What holds up the other players in this pause. kOk if nothing does.
  Code outage_ = Code::kOk;

  // The players whose recovery has been announced as begun, and not yet as ended.
  std::unordered_set<std::string> recovering_;
  std::vector<ShiftNotice> notices_;
};

inline Lane& LaneOf(std::deque<Lane>& lanes, size_t player) { return lanes[player % lanes.size()]; }

}  // namespace playvane::sdk
