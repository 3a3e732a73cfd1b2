#include "tools/speed/messages.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/random.h"
#include "base/try.h"
#include "playvane/v1/game_service.pb.h"
#include "protozero/pbf_reader.hpp"
#include "protozero/pbf_writer.hpp"
#include "simdjson.h"

namespace playvane::speed {
namespace {

using Id = std::array<char, 36>;

// Eight letters from 'a' to 'p', one for each half-byte: as varied as hexadecimal, and cheaper.
uint64_t Letters(uint64_t bits) { return (bits & 0x0f0f0f0f0f0f0f0f) + 0x6161616161616161; }

// No two numbers have the same id.
Id IdOf(uint64_t number) {
  SplitMix random(number);
  const uint64_t high = random.Next();
  const uint64_t low = random.Next();
  const uint64_t words[] = {Letters(high), Letters(low), Letters(low >> 4), Letters(high >> 4)};
  const char* letters = reinterpret_cast<const char*>(words);
  Id id;
  id.fill('-');
  std::memcpy(&id[0], letters, 8);
  std::memcpy(&id[9], letters + 8, 4);
  std::memcpy(&id[14], letters + 12, 4);
  std::memcpy(&id[19], letters + 16, 4);
  std::memcpy(&id[24], letters + 20, 12);
  return id;
}

// A player's id is followed by room for this many sessions' ids.
constexpr uint64_t kIdsPerPlayer = 1 << 24;
Id PlayerId(uint64_t player) { return IdOf(player * kIdsPerPlayer); }
Id SessionId(uint64_t player, uint64_t session) {
  return IdOf(player * kIdsPerPlayer + session + 1);
}

// The event as a field of SessionEvents.
std::string EventField(const v1::Event& event) {
  v1::SessionEvents entry;
  *entry.add_events() = event;
  return entry.SerializeAsString();
}

constexpr char FieldKey(int field, protozero::pbf_wire_type type) {
  return static_cast<char>(protozero::tag_and_type(field, type));
}

absl::Status NotAccepted() {
  return absl::InternalError("the server rejected an event, or took it for a duplicate");
}

absl::Status ReadProtobufAcks(std::string_view reply, std::vector<Ack>& acks) {
  protozero::pbf_reader response(reply.data(), reply.size());
  while (response.next(v1::IngestResponse::kSessionsFieldNumber)) {
    Ack& ack = acks.emplace_back();
    for (protozero::pbf_reader entry = response.get_message(); entry.next();) {
      switch (entry.tag()) {
        case v1::SessionAck::kNextSeqFieldNumber:
          ack.next_seq = entry.get_uint64();
          break;
        case v1::SessionAck::kPhaseFieldNumber:
          ack.recovering = entry.get_enum() == v1::PHASE_RECOVERING;
          break;
        case v1::SessionAck::kDuplicatesFieldNumber:
        case v1::SessionAck::kRejectedFieldNumber:
          return NotAccepted();
        default:
          entry.skip();
      }
    }
  }
  return absl::OkStatus();
}

absl::Status ReadJsonAcks(std::string_view reply, std::vector<Ack>& acks) {
  thread_local simdjson::dom::parser parser;
  for (const simdjson::dom::object entry :
       parser.parse(reply.data(), reply.size())["sessions"].get_array()) {
    Ack& ack = acks.emplace_back();
    for (const auto [key, value] : entry) {
      if (key == "nextSeq") {
        if (!absl::SimpleAtoi(value.get_c_str().value(), &ack.next_seq)) return NotAccepted();
      } else if (key == "phase") {
        ack.recovering = std::string_view(value) == "PHASE_RECOVERING";
      } else if ((key == "duplicates" && uint64_t{value} > 0) ||
                 (key == "rejected" && value.get_array().size() > 0)) {
        return NotAccepted();
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string TypeName(size_t type) { return absl::StrCat("type-", type); }

std::string RoomName(size_t room) { return absl::StrCat("room-", room); }

std::vector<std::string> OnOffer(size_t types, size_t room) {
  std::vector<std::string> names = {"move"};
  for (size_t type = 0; type < types; ++type) {
    if (RoomOffers(room, type)) names.push_back(TypeName(type));
  }
  return names;
}

std::string PlayerName(uint64_t player) { return {PlayerId(player).data(), sizeof(Id)}; }

std::string PutGameText(size_t types) {
  std::string text = absl::StrCat("game { id: '", kGameId, "' neutral_types: 'move'");
  for (size_t type = 0; type < types; ++type) {
    absl::StrAppend(&text, " action_types: '", TypeName(type), "' distractions { id: 'object-",
                    type, "' type: '", TypeName(type), "' }");
  }
  return text + " }";
}

std::string DecideBytes(size_t types, uint64_t player, size_t room) {
  v1::DecideRequest request;
  request.set_game(kGameId);
  request.set_player_id(PlayerId(player).data(), sizeof(Id));
  request.set_session_id(SessionId(player, 0).data(), sizeof(Id));
  request.set_location(RoomName(room));
  for (const std::string& type : OnOffer(types, room)) request.add_available(type);
  return request.SerializeAsString();
}

std::string StepBytes(size_t types, std::span<const uint64_t> players, size_t room) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  out.add_string(v1::StepRequest::kGameFieldNumber, kGameId);
  for (const uint64_t player : players)
    out.add_message(v1::StepRequest::kDecideFieldNumber, DecideBytes(types, player, room));
  return bytes;
}

absl::Status CheckDecisions(const Answer& answer, size_t count) {
  PV_ASSIGN(const std::string_view reply, answer.body);
  protozero::pbf_reader step(reply.data(), reply.size());
  for (; step.next(v1::StepResponse::kDecisionsFieldNumber); --count) {
    const protozero::data_view decision = step.get_view();
    PV_TRY(SaysRecovering({.body = std::string_view(decision.data(), decision.size())}).status());
  }
  return count == 0 ? absl::OkStatus() : absl::InternalError("Step left out a decision");
}

absl::StatusOr<bool> SaysRecovering(const Answer& answer) {
  PV_ASSIGN(const std::string_view reply, answer.body);
  v1::DecideResponse response;
  if (!response.ParseFromArray(reply.data(), static_cast<int>(reply.size())) ||
      response.phase() == v1::PHASE_UNSPECIFIED) {
    return absl::InternalError("Decide did not know a player whose events were acknowledged");
  }
  return response.phase() == v1::PHASE_RECOVERING;
}

IngestCodec::IngestCodec(size_t types, Encoding encoding) : json_(encoding == Encoding::kJson) {
  v1::Event event;
  for (size_t type = 0; type <= types; ++type) {
    const std::string name = type == types ? "move" : TypeName(type);
    event.mutable_action()->set_type(name);
    actions_.push_back(json_ ? absl::StrCat(R"({"action":{"type":")", name, R"("},"playTimeMs":)")
                             : EventField(event) + FieldKey(v1::Event::kPlayTimeMsFieldNumber,
                                                            protozero::pbf_wire_type::varint));
  }
  for (size_t room = 0; room < kRooms; ++room) {
    const std::vector<std::string> offer = OnOffer(types, room);
    event.mutable_scene()->set_location(RoomName(room));
    event.mutable_scene()->mutable_available()->Assign(offer.begin(), offer.end());
    scenes_.push_back(json_ ? absl::StrCat(R"({"scene":{"location":")", RoomName(room),
                                           R"(","available":[")", absl::StrJoin(offer, R"(",")"),
                                           R"("]}},)")
                            : EventField(event));
  }
  event.mutable_end();
  end_ = json_ ? R"({"end":{}},)" : EventField(event);
}

void IngestCodec::BeginRequest(std::string& out) const {
  if (json_) {
    absl::StrAppend(&out, R"({"game":")", kGameId, R"(","sessions":[)");
  } else {
    protozero::pbf_writer(out).add_string(v1::IngestRequest::kGameFieldNumber, kGameId);
  }
}

void IngestCodec::BeginEntry(uint64_t player, uint64_t session, uint64_t first_seq,
                             std::string& out) {
  const Id player_id = PlayerId(player);
  const Id session_id = SessionId(player, session);
  if (json_) {
    absl::StrAppend(&out, R"({"playerId":")", absl::string_view(player_id.data(), sizeof(Id)),
                    R"(","sessionId":")", absl::string_view(session_id.data(), sizeof(Id)),
                    R"(","firstSeq":)", first_seq, R"(,"events":[)");
    return;
  }
  // Everything up to the events is laid out here and appended once. EndEntry fills in the length.
  constexpr auto kBytes = protozero::pbf_wire_type::length_delimited;
  char head[96] = {FieldKey(v1::IngestRequest::kSessionsFieldNumber, kBytes), 0};
  char* end = head + 2;
  const auto add_id = [&end](char key, const Id& id) {
    *end++ = key;
    *end++ = sizeof(Id);
    end = std::ranges::copy(id, end).out;
  };
  add_id(FieldKey(v1::SessionEvents::kPlayerIdFieldNumber, kBytes), player_id);
  add_id(FieldKey(v1::SessionEvents::kSessionIdFieldNumber, kBytes), session_id);
  *end++ = FieldKey(v1::SessionEvents::kFirstSeqFieldNumber, protozero::pbf_wire_type::varint);
  end += protozero::add_varint_to_buffer(end, first_seq);
  entry_start_ = out.size() + 2;
  out.append(head, end - head);
}

void IngestCodec::Action(size_t type, uint64_t play_time_ms, std::string& out) const {
  if (json_) {
    absl::StrAppend(&out, actions_[type], play_time_ms, "},");
    return;
  }
  char bytes[64];
  const size_t head = actions_[type].copy(bytes, sizeof(bytes));
  const size_t size = head + protozero::add_varint_to_buffer(bytes + head, play_time_ms);
  bytes[1] = static_cast<char>(size - 2);
  out.append(bytes, size);
}

void IngestCodec::EndEntry(std::string& out) const {
  if (json_) {
    if (out.back() == ',') out.pop_back();
    out += "]},";
    return;
  }
  char length[protozero::max_varint_length];
  const int size = protozero::add_varint_to_buffer(length, out.size() - entry_start_);
  out[entry_start_ - 1] = length[0];
  if (size > 1) out.insert(entry_start_, length + 1, size - 1);
}

void IngestCodec::EndRequest(std::string& out) const {
  if (!json_) return;
  if (out.back() == ',') out.pop_back();
  out += "]}";
}

absl::Status IngestCodec::ReadAcks(std::string_view reply, std::vector<Ack>& acks) const {
  acks.clear();
  return (json_ ? ReadJsonAcks : ReadProtobufAcks)(reply, acks);
}

}  // namespace playvane::speed
