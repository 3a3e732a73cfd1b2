// Tells the server's verdict on events from any other reply. Not part of the public API.
//
// A status is never a verdict, as a proxy can send any status, and the server's own errors concern
// the whole call. Only an acknowledgement that fits what was sent lets a sender forget an event.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "client/sdk/transport.h"

namespace playvane::v1 {
class IngestResponse;
class SessionAck;
}  // namespace playvane::v1

namespace playvane::sdk {

// The most that an entry adds to a request beside its ids and events, and an event beside itself.
inline constexpr size_t kEntryFramingBytes = 27;
inline constexpr size_t kEventFramingBytes = 4;

// What one SessionEvents of a request held.
struct SentEntry {
  uint64_t first_seq = 0;
  uint64_t count = 0;
  bool gap_lost = false;

  uint64_t end_seq() const { return first_seq + count; }
};

// Parses the reply to an Ingest of `sent`. Gives kOk if `response` now acknowledges each entry, and
// otherwise a failure that has a message.
Reply ReadVerdicts(const Reply& reply, std::span<const SentEntry> sent,
                   v1::IngestResponse& response);

// Each of an entry's events that the server has answered for is in exactly one of these.
struct VerdictCounts {
  uint64_t accepted = 0;
  uint64_t duplicates = 0;
  uint64_t rejected = 0;
};

// `ack` must have passed ReadVerdicts.
VerdictCounts CountVerdicts(const v1::SessionAck& ack, const SentEntry& sent);

// Whether a failure is due to the key.
inline bool RefusesAccess(Code code) {
  return code == Code::kUnauthenticated || code == Code::kPermissionDenied;
}

// Whether a failure may be due to the request's size. Transports give this code for status 413.
inline bool MayBeTooLarge(Code code) { return code == Code::kInvalidArgument; }

}  // namespace playvane::sdk
