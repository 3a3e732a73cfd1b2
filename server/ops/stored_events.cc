// Exports are mostly these, so they are written as bytes, and no message is built for each.
#include "server/ops/stored_events.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "base/try.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/ops/messages.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

using protozero::pbf_writer;

// Writes fields in the order of their numbers, and leaves out empty ones, as Protobuf does.
class StoredEventWriter {
 public:
  explicit StoredEventWriter(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  // Valid until the next call.
  const std::string& Write(uint64_t seq, const Event& event, const Stamp& stamp) {
    using Stored = v1::StoredEvent;
    if (time_ms_ != stamp.time_ms) time_ = ToTimestamp(stamp.time_ms).SerializeAsString();
    time_ms_ = stamp.time_ms;
    stored_.clear();
    pbf_writer out(stored_);
    out.add_uint64(Stored::kSeqFieldNumber, seq);
    out.add_message(Stored::kReceiveTimeFieldNumber, time_);
    if (event.kind == Event::Kind::kRejected) {
      out.add_string(Stored::kRejectedFieldNumber, Explain(event.fault));
    } else if (event.kind == Event::Kind::kLost) {
      out.add_uint64(Stored::kLostFieldNumber, event.number);
    } else {
      out.add_message(Stored::kEventFieldNumber, EventBytes(event));
    }
    if (stamp.order != 0) out.add_uint64(Stored::kOrderFieldNumber, stamp.order);
    if (stamp.edition != 0) out.add_uint32(Stored::kEditionFieldNumber, stamp.edition);
    return stored_;
  }

 private:
  const std::string& EventBytes(const Event& event) {
    event_.clear();
    kind_.clear();
    pbf_writer out(event_);
    if (event.kind == Event::Kind::kAction) {
      WriteAction(event, pbf_writer(kind_));
      out.add_message(v1::Event::kActionFieldNumber, kind_);
    } else if (event.kind == Event::Kind::kScene) {
      WriteScene(event, pbf_writer(kind_));
      out.add_message(v1::Event::kSceneFieldNumber, kind_);
    } else if (event.kind == Event::Kind::kEnd) {
      out.add_message(v1::Event::kEndFieldNumber, kind_);
    }
    if (event.play_time_ms) out.add_uint64(v1::Event::kPlayTimeMsFieldNumber, *event.play_time_ms);
    if (event.client_time_ms)
      out.add_int64(v1::Event::kClientTimeMsFieldNumber, *event.client_time_ms);
    if (event.restored) out.add_bool(v1::Event::kRestoredFieldNumber, true);
    if (event.detail.empty()) return event_;
    // The detail's fields go between the others.
    merged_.ParseFromString(event_);
    merged_.MergeFromString(event.detail);
    merged_.SerializeToString(&event_);
    return event_;
  }

  void WriteAction(const Event& event, pbf_writer out) const {
    AddIfAny(v1::Action::kTypeFieldNumber, event.type, out);
    AddIfAny(v1::Action::kDistractionFieldNumber, event.distraction, out);
    AddIfAny(v1::Action::kLocationFieldNumber, event.location, out);
    if (event.forced) out.add_bool(v1::Action::kForcedFieldNumber, true);
    if (!event.content.empty()) AddIfAny(v1::Action::kContentFieldNumber, event.content[0], out);
  }

  void WriteScene(const Event& event, pbf_writer out) const {
    AddIfAny(v1::Scene::kLocationFieldNumber, event.location, out);
    for (const Name& type : event.available) Add(v1::Scene::kAvailableFieldNumber, type, out);
    for (const Name& id : event.placed) Add(v1::Scene::kPlacedFieldNumber, id, out);
    if (event.waited) out.add_bool(v1::Scene::kWaitedTurnFieldNumber, true);
    for (const Name& id : event.content) Add(v1::Scene::kContentFieldNumber, id, out);
  }

  void AddIfAny(int field, const Name& name, pbf_writer& out) const {
    if (!name.empty()) Add(field, name, out);
  }

  void Add(int field, const Name& name, pbf_writer& out) const {
    const absl::string_view text = vocabulary_.Text(name);
    out.add_string(field, text.data(), text.size());
  }

  const Vocabulary& vocabulary_;
  std::optional<int64_t> time_ms_;
  // All are kept for their memory.
  std::string time_;
  std::string kind_;
  std::string event_;
  std::string stored_;
  v1::Event merged_;
};

}  // namespace

absl::StatusOr<uint64_t> WriteEvents(Store& store, const History& history, uint64_t first_seq,
                                     uint64_t end_seq, int most, const Vocabulary& vocabulary,
                                     int field, std::string& out) {
  // One scene may name hundreds of things, and gRPC clients refuse replies over 4 MiB.
  const size_t full = out.size() + (size_t{1} << 20);
  StoredEventWriter writer(vocabulary);
  uint64_t next = first_seq;
  // A lost range is one entry however long it is, so this may take more than one read.
  while (next < end_seq && most > 0 && out.size() < full) {
    const uint64_t first = next;
    PV_TRY(history.Read(store, first, std::min(end_seq, first + most),
                        [&](uint64_t seq, const Event& event, const Stamp& stamp) {
                          if (event.kind == Event::Kind::kExpiry || out.size() >= full) return;
                          pbf_writer(out).add_message(field, writer.Write(seq, event, stamp));
                          --most;
                          next = seq + event.span();
                        }));
    if (next != first) continue;
    // Retention drops the oldest first, so only a hole further on is damage.
    PV_ASSIGN(next, store.FirstStoredSeq(history.session));
    if (next == 0) next = history.recent.empty() ? end_seq : history.recent[0].first_seq;
    if (next <= first) return absl::DataLossError("some of a session's stored events are missing");
  }
  return next;
}

}  // namespace playvane
