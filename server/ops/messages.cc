#include "server/ops/messages.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "base/try.h"
#include "playvane/stored/v1/stored.pb.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

v1::StoredEvent ToMessage(uint64_t seq, const Event& event, const Stamp& stamp,
                          const Vocabulary& vocabulary) {
  const auto text = [&](const Name& name) { return std::string(vocabulary.Text(name)); };
  v1::StoredEvent stored;
  stored.set_seq(seq);
  stored.set_order(stamp.order);
  stored.set_edition(stamp.edition);
  *stored.mutable_receive_time() = ToTimestamp(stamp.time_ms);
  switch (event.kind) {
    case Event::Kind::kAction: {
      v1::Action& action = *stored.mutable_event()->mutable_action();
      action.set_type(text(event.type));
      action.set_distraction(text(event.distraction));
      action.set_location(text(event.location));
      action.set_forced(event.forced);
      if (!event.content.empty()) action.set_content(text(event.content[0]));
      break;
    }
    case Event::Kind::kScene: {
      v1::Scene& scene = *stored.mutable_event()->mutable_scene();
      scene.set_location(text(event.location));
      for (const Name& type : event.available) scene.add_available(text(type));
      for (const Name& distraction : event.placed) scene.add_placed(text(distraction));
      for (const Name& item : event.content) scene.add_content(text(item));
      scene.set_waited_turn(event.waited);
      break;
    }
    case Event::Kind::kEnd:
      stored.mutable_event()->mutable_end();
      break;
    case Event::Kind::kRejected:
      stored.set_rejected(Explain(event.fault));
      break;
    case Event::Kind::kLost:
      stored.set_lost(event.number);
      break;
    case Event::Kind::kExpiry:
    case Event::Kind::kPlot:
    case Event::Kind::kDetail:
      break;
  }
  if (!event.detail.empty()) stored.mutable_event()->MergeFrom(DetailOf(event));
  if (event.play_time_ms) stored.mutable_event()->set_play_time_ms(*event.play_time_ms);
  if (event.client_time_ms) stored.mutable_event()->set_client_time_ms(*event.client_time_ms);
  if (event.restored && stored.has_event()) stored.mutable_event()->set_restored(true);
  return stored;
}

}  // namespace

google::protobuf::Timestamp ToTimestamp(int64_t ms) {
  return google::protobuf::util::TimeUtil::MillisecondsToTimestamp(ms);
}

v1::Interval IntervalOf(double value, double low, double high) {
  v1::Interval interval;
  interval.set_value(value);
  interval.set_low(low);
  interval.set_high(high);
  return interval;
}

v1::Session ToMessage(const Listed<SessionRow>& listed) {
  const SessionRow& row = listed.row;
  v1::Session session;
  session.set_player_id(listed.player_id);
  session.set_session_id(listed.session_id);
  session.set_status(static_cast<v1::SessionStatus>(row.status));
  session.set_phase(static_cast<v1::Phase>(row.phase));
  session.set_commands_only(row.phase == 0);
  session.set_next_seq(row.next_seq);
  session.set_event_count(row.event_count);
  session.set_action_count(row.action_count);
  *session.mutable_start_time() = ToTimestamp(row.start_ms);
  *session.mutable_last_event_time() = ToTimestamp(row.last_event_ms);
  return session;
}

v1::Shift ToMessage(const Listed<ShiftRow>& listed) {
  const ShiftRow& row = listed.row;
  v1::Shift shift;
  shift.ParseFromString(row.evidence);
  shift.set_kind(static_cast<v1::ShiftKind>(row.kind));
  shift.set_player_id(listed.player_id);
  shift.set_session_id(listed.session_id);
  shift.set_seq(row.seq);
  shift.set_outcome(static_cast<v1::Outcome>(row.outcome));
  shift.set_interruption(static_cast<v1::Interruption>(row.interruption));
  shift.set_from_type(row.from_type);
  shift.set_to_type(row.to_type);
  shift.set_action_index(row.action_index);
  shift.set_distractions(row.distractions);
  *shift.mutable_alarm_time() = ToTimestamp(row.alarm_ms);
  if (shift.outcome() != v1::OUTCOME_UNSPECIFIED)
    *shift.mutable_end_time() = ToTimestamp(row.end_ms);
  return shift;
}

v1::ToldStory ToMessage(const Listed<StoryRow>& listed) {
  stored::v1::StoryRun record;
  record.ParseFromString(listed.row.data);
  v1::ToldStory told;
  told.set_player_id(listed.player_id);
  told.set_number(listed.row.number);
  *told.mutable_steps() = record.steps();
  *told.mutable_score()->mutable_features() = record.features();
  told.set_group(record.group());
  *told.mutable_end_time() = ToTimestamp(listed.row.end_ms);
  return told;
}

absl::StatusOr<uint64_t> ReadEvents(Store& store, const History& history, uint64_t first_seq,
                                    uint64_t end_seq, int most, const Vocabulary& vocabulary,
                                    google::protobuf::RepeatedPtrField<v1::StoredEvent>& events) {
  // One scene may name hundreds of things, and gRPC clients refuse replies over 4 MiB.
  constexpr size_t kBytes = size_t{1} << 20;
  size_t bytes = 0;
  uint64_t next = first_seq;
  // A lost range is one entry however long it is, so this may take more than one read.
  while (next < end_seq && events.size() < most && bytes < kBytes) {
    const uint64_t first = next;
    PV_TRY(history.Read(
        store, first, std::min(end_seq, first + most - events.size()),
        [&](uint64_t seq, const Event& event, const Stamp& stamp) {
          if (event.kind == Event::Kind::kExpiry || bytes >= kBytes) return;
          bytes += (*events.Add() = ToMessage(seq, event, stamp, vocabulary)).ByteSizeLong();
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
