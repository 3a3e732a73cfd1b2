// Converts between the SDK's events and the API's. Not part of the public API.
#pragma once

#include <cstdint>

#include "client/sdk/cpp/protobuf.h"
#include "client/sdk/cpp/queued_event.h"

namespace playvane::sdk {

// Writes the fields of a SessionEvents that say whose events follow.
void EncodeEntryHead(const SessionState& session, uint64_t first_seq, ProtoWriter& out);
// Adds an event to a SessionEvents.
void EncodeEvent(const EventBody& body, ProtoWriter& out);
// Reads an Event.
EventBody DecodeEvent(ProtoReader in);

}  // namespace playvane::sdk
