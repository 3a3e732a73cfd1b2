#include "server/engine/ingest/wire_request.h"

#include <protozero/pbf_reader.hpp>

#include "absl/strings/str_cat.h"
#include "playvane/v1/game_service.pb.h"
#include "server/players/malformed.h"
#include "server/players/wire_field.h"

namespace playvane {
namespace {

using protozero::pbf_reader;

void ParseEntry(absl::string_view bytes, WireRequest& request) {
  pbf_reader message(bytes.data(), bytes.size());
  WireEntry& entry = request.entries.emplace_back();
  entry.bytes = bytes;
  entry.first_event = request.events.size();
  while (message.next()) {
    switch (message.tag_and_type()) {
      case BytesField(v1::SessionEvents::kPlayerIdFieldNumber):
        entry.player_id = View(message);
        break;
      case BytesField(v1::SessionEvents::kSessionIdFieldNumber):
        entry.session_id = View(message);
        break;
      case VarintField(v1::SessionEvents::kFirstSeqFieldNumber):
        entry.first_seq = message.get_uint64();
        break;
      case VarintField(v1::SessionEvents::kGapLostFieldNumber):
        entry.gap_lost = message.get_uint64() != 0;
        break;
      case VarintField(v1::SessionEvents::kRestoredFieldNumber):
        entry.restored = message.get_uint64() != 0;
        break;
      case BytesField(kMalformedFieldNumber):
        entry.malformed = View(message);
        break;
      case BytesField(v1::SessionEvents::kEventsFieldNumber):
        request.events.push_back(View(message));
        ++entry.event_count;
        break;
      default:
        message.skip();
    }
  }
}

}  // namespace

absl::StatusOr<WireRequest> WireRequest::Parse(absl::string_view bytes) {
  if (bytes.size() > limits::kRequestBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is larger than the limit of ", limits::kRequestBytes, " bytes"));
  }
  WireRequest request;
  size_t empty_entries = 0;
  try {
    for (pbf_reader message(bytes.data(), bytes.size()); message.next();) {
      switch (message.tag_and_type()) {
        case BytesField(v1::IngestRequest::kGameFieldNumber):
          request.game = View(message);
          break;
        case BytesField(v1::IngestRequest::kSessionsFieldNumber):
          ParseEntry(View(message), request);
          empty_entries += request.entries.back().event_count == 0;
          break;
        default:
          message.skip();
      }
      if (request.events.size() + empty_entries > limits::kEventsPerRequest) {
        return absl::InvalidArgumentError(absl::StrCat("the request has more than the limit of ",
                                                       limits::kEventsPerRequest, " events"));
      }
    }
  } catch (const protozero::exception&) {
    return absl::InvalidArgumentError("the request is not a valid IngestRequest message");
  }
  return request;
}

}  // namespace playvane
