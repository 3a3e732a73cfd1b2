// Reads a serialized IngestRequest in place. Every view points into the request's bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/records.h"
#include "server/games/limits.h"

namespace playvane {

// A SessionEvents message.
struct WireEntry {
  absl::string_view bytes;
  absl::string_view player_id;
  absl::string_view session_id;
  absl::string_view malformed;  // Why a transport could not read it.
  uint64_t first_seq = 0;
  bool gap_lost = false;
  bool restored = false;
  uint32_t first_event = 0;
  uint32_t event_count = 0;
  PlayerKey player;  // Left for the reader to fill in.
};

// Its views point into the bytes that it was parsed from.
struct WireRequest {
  // InvalidArgument for bytes that are no IngestRequest, or for one past a limit.
  static absl::StatusOr<WireRequest> Parse(absl::string_view bytes);

  // Serialized Event messages.
  absl::Span<const absl::string_view> EventsOf(const WireEntry& entry) const {
    return absl::MakeSpan(events).subspan(entry.first_event, entry.event_count);
  }

  // Roughly the memory of a call that holds this and the `bytes` that it points into.
  size_t Weight(size_t bytes) const {
    return bytes + entries.size() * sizeof(WireEntry) + events.size() * sizeof(absl::string_view) +
           limits::kCallBytes;
  }

  absl::string_view game;
  std::vector<WireEntry> entries;
  std::vector<absl::string_view> events;
};

// A parsed IngestRequest, with its players' keys filled in. It may be applied in parts.
struct ParsedIngest {
  ParsedIngest() = default;
  ParsedIngest(const ParsedIngest&) = delete;

  size_t weight() const { return request.Weight(bytes.size()); }

  std::string bytes;
  WireRequest request;
  uint32_t game = 0;
};

}  // namespace playvane
