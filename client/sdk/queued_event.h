// An event on its way from a Track call to the server. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "client/sdk/types.h"

namespace playvane::sdk {

// Picks a player's lane. Never stored or sent.
inline size_t HashPlayer(const std::string& id) { return std::hash<std::string>()(id); }

// What Track writes is kept off the cache lines that the background thread reads. Sharing them can
// double the cost of tracking.
inline constexpr size_t kCacheLineBytes = 64;

struct SessionState {
  const std::string player_id;
  const std::string id;
  const size_t player_hash;
  // Whether both ids can go on the wire.
  const bool sendable;
  // Where the server last said that the session stands. Only the sender thread uses it.
  uint64_t acknowledged_seq = 1;
  // The number for the next event tracked. Guarded by the client's mutex.
  alignas(kCacheLineBytes) uint64_t next_seq = 1;
};

struct End {};

// A Plot is larger than an Action and far rarer, so it must not set the size of every queued event.
using BoxedPlot = std::shared_ptr<const Plot>;

using EventBody = std::variant<End, Action, Scene, BoxedPlot>;
static_assert(sizeof(EventBody) == sizeof(std::variant<Action, Scene>));

// Events from an earlier client's spool share one position, before all of this client's own.
inline constexpr uint64_t kRestoredPosition = 0;
inline constexpr uint64_t kFirstPosition = 1;

struct QueuedEvent {
  std::shared_ptr<SessionState> session;
  EventBody body;
  uint64_t seq = 0;
  // Counts the events that the client has queued. Flush and Decide wait on these.
  uint64_t position = 0;
  // What it takes of the queue's memory, which is also more than it takes on the wire.
  size_t bytes = 0;
  Tag tag = 0;
  bool spooled = false;
};

}  // namespace playvane::sdk
