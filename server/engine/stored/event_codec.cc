#include "server/engine/stored/event_codec.h"

namespace playvane {
namespace {

// A tag is an Event::Kind and these flags.
constexpr uint64_t kKindMask = 7;
constexpr uint64_t kHasTime = 1 << 3;
constexpr uint64_t kHasPlayTime = 1 << 4;
constexpr uint64_t kHasLocation = 1 << 5;
constexpr uint64_t kHasClientTime = 1 << 6;
// These need a second byte.
constexpr uint64_t kHasDistraction = 1 << 7;
constexpr uint64_t kHasEdition = 1 << 8;
constexpr uint64_t kHasOrder = 1 << 9;
constexpr uint64_t kHasDetail = 1 << 10;
constexpr uint64_t kForced = 1 << 11;
constexpr uint64_t kWaited = 1 << 12;
constexpr uint64_t kRestored = 1 << 13;
constexpr uint64_t kHasContent = 1 << 14;

void PutName(std::string& out, const Name& name) {
  if (name.text.empty()) return PutVarint(out, uint64_t{name.symbol} << 1);
  PutVarint(out, name.text.size() << 1 | 1);
  out.append(name.text.data(), name.text.size());
}

Name GetName(ByteReader& in) {
  const uint64_t value = in.Varint();
  if ((value & 1) != 0) return {.text = in.Bytes(value >> 1)};
  return {.symbol = static_cast<uint32_t>(value >> 1)};
}

template <typename Names>
void PutNames(std::string& out, const Names& names) {
  PutVarint(out, names.size());
  for (const Name& name : names) PutName(out, name);
}

template <typename Names>
void GetNames(ByteReader& in, Names& names) {
  names.resize(in.Count());
  for (Name& name : names) name = GetName(in);
}

// Differences wrap around, so that any client clock is stored as given.
void PutChange(std::string& out, uint64_t value, uint64_t& previous) {
  PutSigned(out, static_cast<int64_t>(value - previous));
  previous = value;
}

uint64_t GetChange(ByteReader& in, uint64_t& previous) { return previous += in.Signed(); }

}  // namespace

void EventCodec::Write(const Event& event, const Stamp& stamp, std::string& out) {
  auto tag = static_cast<uint64_t>(event.kind);
  if (stamp.time_ms != expected_.time_ms) tag |= kHasTime;
  if (stamp.edition != expected_.edition) tag |= kHasEdition;
  if (stamp.order != expected_.order) tag |= kHasOrder;
  if (event.play_time_ms) tag |= kHasPlayTime;
  if (event.client_time_ms) tag |= kHasClientTime;
  if (!event.location.empty()) tag |= kHasLocation;
  if (!event.distraction.empty()) tag |= kHasDistraction;
  if (!event.detail.empty()) tag |= kHasDetail;
  if (!event.content.empty()) tag |= kHasContent;
  if (event.forced) tag |= kForced;
  if (event.waited) tag |= kWaited;
  if (event.restored) tag |= kRestored;
  PutVarint(out, tag);

  if ((tag & kHasTime) != 0) PutSigned(out, stamp.time_ms - expected_.time_ms);
  if ((tag & kHasEdition) != 0) PutVarint(out, stamp.edition);
  if ((tag & kHasOrder) != 0) PutVarint(out, stamp.order - expected_.order);
  expected_ = {stamp.time_ms, stamp.edition, stamp.order + 1};
  if (event.play_time_ms) PutChange(out, *event.play_time_ms, play_time_ms_);
  if (event.client_time_ms) PutChange(out, *event.client_time_ms, client_time_ms_);
  if ((tag & kHasLocation) != 0) PutName(out, event.location);
  if ((tag & kHasDistraction) != 0) PutName(out, event.distraction);
  if ((tag & kHasDetail) != 0) PutName(out, {.text = event.detail});
  if ((tag & kHasContent) != 0) PutNames(out, event.content);

  switch (event.kind) {
    case Event::Kind::kAction:
    case Event::Kind::kPlot:
      PutName(out, event.type);
      break;
    case Event::Kind::kScene:
    case Event::Kind::kDetail:
      PutNames(out, event.available);
      PutNames(out, event.placed);
      break;
    case Event::Kind::kRejected:
      PutVarint(out, static_cast<uint64_t>(event.fault));
      [[fallthrough]];
    case Event::Kind::kLost:
      PutVarint(out, event.number);
      break;
    case Event::Kind::kEnd:
    case Event::Kind::kExpiry:
      break;
  }
}

Event EventCodec::Read(ByteReader& in, Stamp& stamp) {
  Event event;
  const uint64_t tag = in.Varint();
  event.kind = static_cast<Event::Kind>(tag & kKindMask);
  event.forced = (tag & kForced) != 0;
  event.waited = (tag & kWaited) != 0;
  event.restored = (tag & kRestored) != 0;

  if ((tag & kHasTime) != 0) {
    auto time_ms = static_cast<uint64_t>(expected_.time_ms);
    expected_.time_ms = static_cast<int64_t>(GetChange(in, time_ms));
  }
  if ((tag & kHasEdition) != 0) expected_.edition = static_cast<uint32_t>(in.Varint());
  if ((tag & kHasOrder) != 0) expected_.order += in.Varint();
  stamp = expected_;
  ++expected_.order;
  if ((tag & kHasPlayTime) != 0) event.play_time_ms = GetChange(in, play_time_ms_);
  if ((tag & kHasClientTime) != 0) {
    event.client_time_ms = static_cast<int64_t>(GetChange(in, client_time_ms_));
  }
  if ((tag & kHasLocation) != 0) event.location = GetName(in);
  if ((tag & kHasDistraction) != 0) event.distraction = GetName(in);
  if ((tag & kHasDetail) != 0) event.detail = std::string(GetName(in).text);
  if ((tag & kHasContent) != 0) GetNames(in, event.content);

  switch (event.kind) {
    case Event::Kind::kAction:
    case Event::Kind::kPlot:
      event.type = GetName(in);
      break;
    case Event::Kind::kScene:
    case Event::Kind::kDetail:
      GetNames(in, event.available);
      GetNames(in, event.placed);
      break;
    case Event::Kind::kRejected:
      event.fault = static_cast<Fault>(in.Varint());
      [[fallthrough]];
    case Event::Kind::kLost:
      event.number = in.Varint();
      break;
    case Event::Kind::kEnd:
    case Event::Kind::kExpiry:
      break;
  }
  return event;
}

}  // namespace playvane
