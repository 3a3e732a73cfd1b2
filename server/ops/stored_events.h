// A session's stored events, as the API gives them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "server/engine/stored/history.h"
#include "server/games/vocabulary.h"
#include "storage/store.h"

namespace playvane {

// Appends a session's entries from `first_seq` up to `end_seq` to the serialized message `out`,
// as the StoredEvents of its field `field`, until it has added `most` or about a megabyte. Returns
// the sequence number to go on from.
absl::StatusOr<uint64_t> WriteEvents(Store& store, const History& history, uint64_t first_seq,
                                     uint64_t end_seq, int most, const Vocabulary& vocabulary,
                                     int field, std::string& out);

// The same, into the `events` of a message.
template <typename Message>
absl::StatusOr<uint64_t> ReadEvents(Store& store, const History& history, uint64_t first_seq,
                                    uint64_t end_seq, int most, const Vocabulary& vocabulary,
                                    Message& message) {
  std::string bytes;
  absl::StatusOr<uint64_t> next = WriteEvents(store, history, first_seq, end_seq, most, vocabulary,
                                              Message::kEventsFieldNumber, bytes);
  if (!message.MergeFromString(bytes))
    return absl::DataLossError("a session's stored events are damaged");
  return next;
}

}  // namespace playvane
