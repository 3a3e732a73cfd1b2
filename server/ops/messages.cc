#include "server/ops/messages.h"

#include <google/protobuf/util/time_util.h>

#include "playvane/stored/v1/stored.pb.h"

namespace playvane {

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

}  // namespace playvane
