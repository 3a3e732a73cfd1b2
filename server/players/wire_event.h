// Reads events as games send them. An Event borrows text from the bytes that it was read from.
#pragma once

#include <string>
#include <vector>

#include "server/games/edition.h"
#include "server/players/event.h"

namespace playvane {

// Reads a serialized Event message into `event`, which is new. A malformed one becomes an event of
// kind kRejected. New names that have room go into `unknown` or, if that is null, into the
// vocabulary.
void ReadWireEvent(absl::string_view bytes, const Edition& edition, Vocabulary& vocabulary,
                   std::vector<SymbolRow>* unknown, Event& event);

inline Event ReadWireEvent(absl::string_view bytes, const Edition& edition,
                           Vocabulary& vocabulary) {
  Event event;
  ReadWireEvent(bytes, edition, vocabulary, nullptr, event);
  return event;
}

// Why the serialized Event message `bytes` was rejected.
std::string Explain(Fault fault, absl::string_view bytes);

// What is stored in place of the serialized Event message `bytes`.
Event Rejection(absl::string_view bytes, Fault fault);

}  // namespace playvane
