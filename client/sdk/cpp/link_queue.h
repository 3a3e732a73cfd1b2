// Keeps each link in order with its two players' events. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/backoff.h"
#include "client/sdk/cpp/lane.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/step_reply.h"

namespace playvane::sdk {

// A link is sent once the earlier events and links of its guest and its account are settled. Their
// later events wait here, outside the lanes, so that a link which is being retried holds up nobody
// else. It has no thread, clock or I/O. Not thread-safe.
class LinkQueue {
 public:
  // A serialised StepRequest with one link, and the number to give to FinishCall.
  struct Call {
    uint64_t number;
    std::string request;
  };

  // `options` and `lanes` must outlive the queue. `seed` drives the jitter.
  LinkQueue(const ClientOptions& options, std::deque<Lane>& lanes, uint32_t seed);

  // Takes every event and link, in order of position. An event that waits for no link goes straight
  // to its lane.
  void Push(QueuedEvent&& event);
  // The calls to make now. Lowers `wake` to the time when a pause ends.
  std::vector<Call> StartCalls(Clock::time_point now, Clock::time_point& wake);
  // If `reply` accepts or refuses the link, reports that and gives the events behind it to their
  // lanes. Otherwise the link is tried again after a pause.
  void FinishCall(uint64_t number, StepReply& reply, Clock::time_point now, Report& report);
  void ResetBackoff();
  // Fails every link, and gives the events behind them to their lanes.
  void CancelAll(Report& report);

  // The position of the oldest link, if any. No event that waits here is older.
  std::optional<uint64_t> oldest() const;
  // Whether a link before `position` names this player, who is given by their hash.
  bool Holds(size_t player, uint64_t position) const;

 private:
  // What a link keeps for one of its players.
  struct Side {
    size_t player;
    // Their events from this link up to their next.
    std::vector<QueuedEvent> held;
  };

  struct Pending {
    QueuedEvent event;
    // The guest and the account, or one side if their hashes are equal.
    std::vector<Side> sides;
    Backoff backoff;
    bool in_flight = false;
  };

  bool IsNext(const Pending& pending) const;
  // The link must be the oldest of both its players.
  void Remove(uint64_t number, LinkResult result, Report& report);

  const ClientOptions& options_;
  std::deque<Lane>& lanes_;
  std::minstd_rand random_;
  // Numbered in order. Positions would not do, as everything from a spool shares one.
  std::map<uint64_t, Pending> links_;
  uint64_t last_number_ = 0;
  // Oldest first, and never empty.
  std::unordered_map<size_t, std::vector<Pending*>> links_of_player_;
  size_t calls_in_flight_ = 0;
};

}  // namespace playvane::sdk
