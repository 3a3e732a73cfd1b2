#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/games/vocabulary.h"

namespace playvane {

// Why an event was rejected. These numbers are stored.
enum class Fault : uint8_t {
  kNone = 0,
  kNoKind = 1,
  kNoType = 2,
  kNameTooLong = 3,
  kNameNotUtf8 = 4,
  kTooManyNames = 5,
  kUnreadable = 6,
  kAfterEnd = 7,
  kBadJson = 8,
  kNoPlotId = 9,
  kBadFeature = 10,
  kBadLabels = 11,
  kBadCommand = 12,
  kNotTestPlayer = 13,
  kBadMetric = 14,
};

std::string Explain(Fault fault);

// One entry of a session's history. It borrows text from the bytes that it was read from.
struct Event {
  // These numbers are stored.
  enum class Kind : uint8_t {
    kAction = 0,
    kScene = 1,
    kEnd = 2,
    kRejected = 3,
    kLost = 4,    // The sender gave up on `number` events.
    kExpiry = 5,  // The session fell idle. That depends on the clock, so it changes no model.
    kPlot = 6,
    kDetail = 7,  // Any other kind, which `detail` holds.
  };

  Kind kind = Kind::kAction;
  Fault fault = Fault::kNone;
  bool forced = false;
  // The server's mark on a scene that the player entered while waiting for their turn to be probed.
  bool waited = false;
  // The sender's mark on an event from a backlog.
  bool restored = false;
  // For kLost, the count. For kRejected, a hash of what was sent, to compare with a resend.
  uint64_t number = 0;
  Name type;  // For kPlot, the plot point, unless the vocabulary is full.
  Name distraction;
  Name location;
  absl::InlinedVector<Name, 8>
      available;  // For kDetail, a start event's labels or a metric's name.
  absl::InlinedVector<Name, 2> placed;
  std::vector<Name> content;  // What a scene showed, or the one item that an action took.
  std::optional<uint64_t> play_time_ms;
  std::optional<int64_t> client_time_ms;
  // The parts that few events have, as a v1::Event in canonical bytes.
  std::string detail;

  // How many sequence numbers it takes.
  uint64_t span() const { return kind == Kind::kLost ? number : kind != Kind::kExpiry; }

  bool operator==(const Event&) const = default;
};

// What the server adds to an event, so that applying it again gives the same state.
struct Stamp {
  int64_t time_ms = 0;
  uint32_t edition = 0;
  // Its place among all the entries of its player, across sessions.
  uint64_t order = 0;
};

}  // namespace playvane
