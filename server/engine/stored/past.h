// Reads a player's events back across their sessions, at a cost that does not grow with their age.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/engine/stored/held_player.h"
#include "server/games/left_out.h"

namespace playvane {

// Which stretch of a player's play to read.
struct PastQuery {
  Id player = 0;
  // How many events are wanted. Sessions are read whole up to this length, so more may come.
  uint64_t events = 0;
  // These replace the stored rows of the same sessions.
  std::vector<SessionSnapshot> in_memory;
  // Sessions that lie wholly within it are passed over.
  const LeftOut* left_out = nullptr;

  // If set, the events come before this session's. It is not read itself, but up to `events_beside`
  // events of each session that overlaps it are, as far as `end_order`.
  const SessionRow* before = nullptr;
  uint64_t events_beside = 0;
  uint64_t end_order = std::numeric_limits<uint64_t>::max();
};

// The play on each side of one event, in whichever sessions it was.
struct AroundQuery {
  Id player = 0;
  // The event, and when it arrived.
  Id session = 0;
  uint64_t seq = 0;
  int64_t time_ms = 0;
  // How many entries are wanted before it, and from it on.
  uint64_t before = 0;
  uint64_t after = 0;
  // These replace the stored rows of the same sessions. The event's own must be among them.
  std::span<const SessionSnapshot> in_memory;
};

// Some of one player's entries. An event borrows text from this object.
class Past {
 public:
  using Visitor =
      absl::FunctionRef<absl::Status(Id session, uint64_t seq, const Event&, const Stamp&)>;

  static absl::StatusOr<Past> Read(Store& store, const PastQuery& query);
  // Has no entries if retention has dropped the event.
  static absl::StatusOr<Past> Around(Store& store, const AroundQuery& query);

  // Adds all the entries in `chunks`.
  void Add(std::vector<ChunkRow> chunks);
  // Whether the entries begin with the player's first, and none has been left out since.
  bool whole() const;
  // Whether it was cut just before or after the entry with this order, so that a wider query may
  // find more on that side.
  bool CutBefore(uint64_t order) const { return order > 0 && order == first_order_; }
  bool CutAfter(uint64_t order) const { return order + 1 == end_order_; }
  // After Around, the sessions that it read, oldest first.
  const std::vector<SessionRow>& sessions() const { return sessions_; }
  // In the order in which they were applied. An entry that is in two chunks is visited once.
  absl::Status Visit(Visitor visit) const;

 private:
  std::vector<ChunkRow> added_;
  // Sessions that overlap must be cut at one point, or one of them would outweigh the others. So of
  // these, only the entries between the two orders count.
  std::vector<ChunkRow> read_;
  uint64_t first_order_ = 0;
  uint64_t end_order_ = std::numeric_limits<uint64_t>::max();
  bool all_sessions_ = true;
  std::vector<SessionRow> sessions_;
};

}  // namespace playvane
