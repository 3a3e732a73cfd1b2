// An event on its way from a Track call to the server. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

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
  // The distractions in its scene that the game has not been asked to withdraw, and whether a
  // SceneWatch lists it. Only the sender thread uses them, and the two below.
  std::vector<std::string> distractions;
  bool watched = false;
  // Whether its lane has yet to send a check of it.
  bool check_queued = false;
  // While a lane fills a batch, the number after the session's last event in it. Otherwise 0.
  uint64_t batched_seq = 0;
  // The number for the next event tracked. Guarded by the client's mutex.
  alignas(kCacheLineBytes) uint64_t next_seq = 1;
};

struct End {};

// An Action without its content or the padding of its optionals, as it sets the size of every
// queued event.
struct PackedAction {
  explicit PackedAction(Action&& action) noexcept
      : type(std::move(action.type)),
        distraction(std::move(action.distraction)),
        location(std::move(action.location)),
        play_time_ms(action.play_time_ms.value_or(0)),
        client_time_ms(action.client_time_ms.value_or(0)),
        has_play_time(action.play_time_ms.has_value()),
        has_client_time(action.client_time_ms.has_value()),
        forced(action.forced) {}

  std::string type;
  std::string distraction;
  std::string location;
  uint64_t play_time_ms;
  int64_t client_time_ms;
  bool has_play_time;
  bool has_client_time;
  bool forced;
};

// An action that took up content.
struct ContentAction {
  PackedAction action;
  std::string content;
};

// A LinkPlayer call. It is no event to the server, but takes a position among them, so that it is
// spooled and flushed with them. Its session has only the account's id.
struct Link {
  std::string guest_id;
  RequestId request = 0;
};

// The other events are larger than an action and far rarer, so they are held apart.
template <typename Body>
using Boxed = std::shared_ptr<const Body>;

template <typename Body>
Boxed<Body> Box(Body body) {
  return std::make_shared<const Body>(std::move(body));
}

using EventBody =
    std::variant<End, PackedAction, Boxed<ContentAction>, Boxed<Scene>, Boxed<OfferChange>,
                 Boxed<Plot>, Boxed<SessionOptions>, Boxed<Metric>, Boxed<Link>>;
static_assert(sizeof(EventBody) == sizeof(std::variant<PackedAction>));

// Events from an earlier client's spool share one position, before all of this client's own.
inline constexpr uint64_t kRestoredPosition = 0;
inline constexpr uint64_t kFirstPosition = 1;

struct QueuedEvent {
  std::shared_ptr<SessionState> session;
  EventBody body;
  uint64_t seq = 0;
  // Counts the events and links that the client has queued. Flush and Decide wait on these.
  uint64_t position = 0;
  // What it takes of the queue's memory, which is also more than it takes on the wire.
  size_t bytes = 0;
  Tag tag = 0;
  bool spooled = false;
};

// Null for an event.
inline const Link* LinkIn(const QueuedEvent& event) {
  const auto* link = std::get_if<Boxed<Link>>(&event.body);
  return link == nullptr ? nullptr : link->get();
}

// It is yet to be given a position.
inline QueuedEvent QueuedLink(Link link, const std::string& player_id) {
  const size_t bytes = sizeof(QueuedEvent) + sizeof(SessionState) + sizeof(link) +
                       link.guest_id.size() + player_id.size();
  return {.session = std::make_shared<SessionState>(
              SessionState{player_id, "", HashPlayer(player_id), true}),
          .body = Box(std::move(link)),
          .bytes = bytes};
}

}  // namespace playvane::sdk
