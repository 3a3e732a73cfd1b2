// Tells the server's verdict on events from any other reply. Not part of the public API.
//
// A status is never a verdict, as a proxy can send any status, and the server's own errors concern
// the whole call. Only an acknowledgement that fits what was sent lets a sender forget an event.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/sdk/cpp/step_reply.h"
#include "client/sdk/transport.h"
#include "client/sdk/types.h"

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

// As the API's SessionAck.
struct Acknowledgement {
  struct Rejection {
    uint64_t seq = 0;
    std::string reason;
  };

  uint64_t next_seq = 0;
  Phase phase = Phase::kUnknown;
  uint32_t duplicates = 0;
  std::vector<Rejection> rejected;
  std::vector<std::string> withdraw;
  bool holdout = false;
  std::vector<std::string> unknown_distractions;
  // If set, the entry failed alone and must be sent again, and the rest is empty.
  std::string error;
};

// Takes the acknowledgements of `sent` from `reply`. Gives kOk if `acks` now has one for each
// entry, and otherwise a failure that has a message.
Reply ReadVerdicts(StepReply& reply, std::span<const SentEntry> sent,
                   std::vector<Acknowledgement>& acks);

// Each of an entry's events that the server has answered for is in exactly one of these.
struct VerdictCounts {
  uint64_t accepted = 0;
  uint64_t duplicates = 0;
  uint64_t rejected = 0;
};

// `ack` must have passed ReadVerdicts, and have no error.
VerdictCounts CountVerdicts(const Acknowledgement& ack, const SentEntry& sent);

// Whether a failure is due to the key.
inline bool RefusesAccess(Code code) {
  return code == Code::kUnauthenticated || code == Code::kPermissionDenied;
}

// Whether a failure may be due to the request's size. Transports give this code for status 413.
inline bool MayBeTooLarge(Code code) { return code == Code::kInvalidArgument; }

}  // namespace playvane::sdk
