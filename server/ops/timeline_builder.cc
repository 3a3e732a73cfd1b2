#include "server/ops/timeline_builder.h"

#include <algorithm>
#include <cmath>

#include "server/games/limits.h"
#include "server/ops/messages.h"
#include "server/players/decision_token.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

// ops_service.proto states these.
constexpr uint64_t kTimelinePoints = 400;
constexpr size_t kTimelinePlacements = 1'000;

template <typename Message>
void DropEarlierHalf(google::protobuf::RepeatedPtrField<Message>& list) {
  list.DeleteSubrange(0, (list.size() + 1) / 2);
}

bool IsForOthers(const Scene& scene, const Placed& distraction) {
  return std::ranges::count(scene.shared, distraction.id) > 0;
}

}  // namespace

TimelineBuilder::TimelineBuilder(const Subject& subject, ScratchPlayer& player)
    : subject_(subject),
      player_(player),
      step_(std::max<uint64_t>(1, (subject.actions + kTimelinePoints - 1) / kTimelinePoints)),
      spans_(subject.records) {}

void TimelineBuilder::Apply(Id session_key, const std::string& session_id, uint64_t seq,
                            const Event& event, const Edition& edition, const Stamp& stamp) {
  using enum Event::Kind;
  Session& session = player_.SessionWith(session_key);
  const PlayerFacts& facts = player_.player().facts();
  Applied applied{session,
                  session_id,
                  event,
                  edition,
                  {.order = stamp.order,
                   .session = session_key,
                   .seq = seq,
                   .time_ms = stamp.time_ms,
                   .actions_before = facts.action_count,
                   .action = event.kind == kAction,
                   .reset = event.kind == kDetail &&
                            DetailOf(event).tester().command() == v1::TESTER_COMMAND_RESET}};
  Scene before;
  if (event.kind != kScene && event.kind != kEnd && event.kind != kLost) {
    before.placed = session.scene.placed;
    before.shared = session.scene.shared;
  }
  session.next_seq = seq;
  player_.Apply(session_key, event, edition, stamp.time_ms);
  if (event.kind == kExpiry) return;

  const bool shown = subject_.window.Shows(session_key, applied.step.actions_before);
  // A backlog reaches no model, and so spends nothing of a recovery's budget.
  const bool spends = !event.restored || session.evidence_mark == facts.evidence_count;
  for (const Placed& distraction : session.scene.placed) {
    if (before.Holds(distraction.id)) continue;
    applied.step.placed += spends && !IsForOthers(session.scene, distraction) ? 1 : 0;
    standing_.erase({session_key, distraction.id});
    if (shown) NotePlaced(applied, distraction);
  }
  for (const Placed& distraction : before.placed) {
    if (session.scene.Holds(distraction.id)) continue;
    applied.step.gone +=
        spends && event.kind != kAction && !IsForOthers(before, distraction) ? 1 : 0;
    NoteUsed(applied, distraction);
  }
  spans_.Note(applied.step);
  if (!shown) return;
  orders_ = {orders_ ? orders_->first : stamp.order, stamp.order};
  if (event.kind == kScene) NoteDecision(applied);
  if (event.kind == kAction) NoteAction(applied);
}

v1::GetTimelineResponse TimelineBuilder::Finish() {
  spans_.Finish();
  // Where fewer actions came than were announced, the last step never got its model.
  if (shown_ % step_ != 0 && shown_ != subject_.actions) timeline_.mutable_points()->RemoveLast();
  for (Noted<v1::Placement>& placement : placements_) {
    placement.message.set_shift_number(spans_.NumberAt(placement.order));
    timeline_.mutable_placements()->Add(std::move(placement.message));
  }
  for (Noted<v1::SceneDecision>& decision : decisions_) {
    if (subject_.number == 0 || subject_.number == spans_.NumberAt(decision.order))
      timeline_.mutable_decisions()->Add(std::move(decision.message));
  }
  // Only hundreds of very long names can make it this large.
  while (timeline_.ByteSizeLong() > limits::kReplyBytes) {
    DropEarlierHalf(*timeline_.mutable_points());
    DropEarlierHalf(*timeline_.mutable_placements());
    DropEarlierHalf(*timeline_.mutable_decisions());
    timeline_.set_partial(true);
  }
  return std::move(timeline_);
}

std::vector<RecordSpans::Span> TimelineBuilder::Spans() const {
  std::vector<RecordSpans::Span> spans = spans_.spans();
  std::erase_if(spans, [&](const RecordSpans::Span& span) {
    return !orders_ || span.last_order < orders_->first || span.first_order > orders_->second;
  });
  return spans;
}

std::string TimelineBuilder::Text(uint32_t symbol) const {
  return std::string(subject_.vocabulary.Text({.symbol = symbol}));
}

std::string TimelineBuilder::TypeName(const Edition& edition, int slot) const {
  return subject_.present.PresentName(edition.TypeName(slot));
}

void TimelineBuilder::NotePlaced(const Applied& applied, const Placed& distraction) {
  const RecordSpans::Step& step = applied.step;
  standing_[{step.session, distraction.id}] = placed_++;
  placements_.push_back({step.order});
  v1::Placement& placement = placements_.back().message;
  placement.set_session_id(applied.session_id);
  placement.set_seq(step.seq);
  placement.set_action_index(step.actions_before);
  placement.set_id(Text(distraction.id));
  placement.set_type(TypeName(applied.edition, distraction.type));
  placement.set_location(Text(applied.session.scene.location));
  placement.set_for_others(IsForOthers(applied.session.scene, distraction));
  if (placements_.size() > kTimelinePlacements) placements_.pop_front();
}

void TimelineBuilder::NoteUsed(const Applied& applied, const Placed& distraction) {
  const auto it = standing_.find({applied.step.session, distraction.id});
  if (it == standing_.end()) return;
  const uint64_t dropped = placed_ - placements_.size();
  if (it->second >= dropped) {
    v1::Placement& placement = placements_[it->second - dropped].message;
    applied.step.action ? placement.set_taken(true) : placement.set_gone(true);
  }
  standing_.erase(it);
}

void TimelineBuilder::NoteDecision(const Applied& applied) {
  const Event& event = applied.event;
  const v1::Scene scene = DetailOf(event).scene();
  if (scene.decision_token().empty() && !scene.decision_timed_out() && scene.failed().empty())
    return;
  decisions_.push_back({applied.step.order});
  v1::SceneDecision& decision = decisions_.back().message;
  decision.set_session_id(applied.session_id);
  decision.set_seq(applied.step.seq);
  decision.set_action_index(applied.step.actions_before);
  decision.set_location(std::string(subject_.vocabulary.Text(event.location)));
  const SealedDecision sealed = OpenDecision(scene.decision_token()).value_or(SealedDecision());
  decision.set_reason(sealed.reason);
  for (const uint32_t symbol : sealed.asked) decision.add_asked(Text(symbol));
  for (const Name& id : event.placed)
    decision.add_placed(std::string(subject_.vocabulary.Text(id)));
  *decision.mutable_failed() = scene.failed();
  decision.set_timed_out(scene.decision_timed_out());
  if (decisions_.size() > kTimelinePlacements) decisions_.pop_front();
}

void TimelineBuilder::NoteAction(const Applied& applied) {
  const RecordSpans::Step& step = applied.step;
  const Rules& rules = applied.edition.rules();
  // The phase is the records', even where today's fold would decide otherwise.
  const Phase phase = spans_.open() != nullptr ? Phase::kRecovering
                                               : std::min(applied.session.phase, Phase::kWatching);
  const PlayerModel& model = player_.player().model();
  double evidence = model.evidence(rules);
  // An alarm resets the odds, so the record has the evidence that raised it.
  if (const ShiftRow* record = spans_.spans().empty() ? nullptr : spans_.spans().back().record;
      record != nullptr && record->session == step.session && record->seq == step.seq) {
    v1::Shift alarm;
    if (!record->evidence.empty() && alarm.ParseFromString(record->evidence))
      evidence = alarm.evidence();
  }

  const bool starts = shown_++ % step_ == 0;
  v1::TimelinePoint& point =
      starts ? *timeline_.add_points() : *timeline_.mutable_points()->rbegin();
  ++(*point.mutable_mix())[subject_.present.PresentName(
      std::string(subject_.vocabulary.Text(applied.event.type)))];
  point.set_evidence(starts ? evidence : std::max(point.evidence(), evidence));
  if (point.phase() != v1::PHASE_RECOVERING) point.set_phase(static_cast<v1::Phase>(phase));
  if (shown_ % step_ != 0 && shown_ != subject_.actions) return;

  point.set_action_index(step.actions_before);
  point.set_session_id(applied.session_id);
  point.set_seq(step.seq);
  *point.mutable_time() = ToTimestamp(step.time_ms);
  point.set_threshold(std::log(rules.detector.alarm_odds));
  const uint32_t elsewhere = applied.event.location.symbol;
  point.set_location(Text(elsewhere != 0 ? elsewhere : applied.session.scene.location));
  const Estimate estimate = model.Preferences(rules);
  point.set_favorite(TypeName(applied.edition, estimate.favorite));
  // Two types may since have been merged.
  for (const int type : Each(rules.active))
    (*point.mutable_preferences())[TypeName(applied.edition, type)] += estimate.shares[type];
}

}  // namespace playvane
