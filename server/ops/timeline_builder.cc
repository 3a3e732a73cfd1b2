#include "server/ops/timeline_builder.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "server/games/limits.h"
#include "server/ops/messages.h"
#include "server/players/decision_token.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

// ops_service.proto states these.
constexpr uint64_t kTimelinePoints = 400;
constexpr size_t kTimelinePlacements = 1'000;
bool IsOpen(const ShiftRow& record) { return record.outcome == v1::OUTCOME_UNSPECIFIED; }

template <typename Message>
void DropEarlierHalf(google::protobuf::RepeatedPtrField<Message>& list) {
  list.DeleteSubrange(0, (list.size() + 1) / 2);
}

}  // namespace

TimelineBuilder::TimelineBuilder(const Vocabulary& vocabulary, ScratchPlayer& player,
                                 uint64_t actions, std::vector<ShiftRow> records)
    : vocabulary_(vocabulary),
      player_(player),

      actions_(actions),
      step_(std::max<uint64_t>(1, (actions + kTimelinePoints - 1) / kTimelinePoints)),
      records_(std::move(records)) {}

void TimelineBuilder::Show(Id session_id, const Event& event, const Edition& edition,
                           int64_t time_ms) {
  const Session& session = player_.SessionWith(session_id);
  sessions_.insert(session_id);
  const uint64_t seq = session.next_seq;
  const bool same_scene = event.kind != Event::Kind::kScene && event.kind != Event::Kind::kEnd &&
                          event.kind != Event::Kind::kLost;
  const Scene before = same_scene ? session.scene : Scene();
  if (!first_) first_ = {time_ms, actions_made()};
  player_.Apply(session_id, event, edition, time_ms);
  last_ = {time_ms, actions_made()};

  NotePlaced(seq, before, session.scene, edition);
  for (const Placed& distraction : before.placed) {
    v1::Placement* placement =
        session.scene.Holds(distraction.id) ? nullptr : Standing(distraction.id);
    if (placement == nullptr) continue;
    event.kind == Event::Kind::kAction ? placement->set_taken(true) : placement->set_gone(true);
  }
  if (event.kind == Event::Kind::kScene) NoteDecision(seq, event);
  if (event.kind == Event::Kind::kAction) NoteAction(seq, event, session, edition);
}

std::vector<ShiftRow> TimelineBuilder::Shifts() const {
  std::vector<ShiftRow> shifts;
  std::ranges::copy_if(records_, std::back_inserter(shifts), [&](const ShiftRow& record) {
    if (!first_ || Moment(record.alarm_ms, record.action_index) > last_) return false;
    return sessions_.contains(record.session) ||
           (Moment(record.alarm_ms, record.action_index) < last_ &&
            (IsOpen(record) || Moment(record.end_ms, record.end_index) >= *first_));
  });
  if (shifts.size() > kMostShifts) shifts.erase(shifts.begin(), shifts.end() - kMostShifts);
  return shifts;
}

v1::GetTimelineResponse TimelineBuilder::Finish() {
  // Where fewer actions came than were announced, the last step never got its model.
  if (shown_ % step_ != 0 && shown_ != actions_) timeline_.mutable_points()->RemoveLast();
  timeline_.mutable_placements()->Add(placements_.begin(), placements_.end());
  timeline_.mutable_decisions()->Add(decisions_.begin(), decisions_.end());
  // Only hundreds of very long names can make it this large.
  while (timeline_.ByteSizeLong() > limits::kReplyBytes) {
    DropEarlierHalf(*timeline_.mutable_points());
    DropEarlierHalf(*timeline_.mutable_placements());
    DropEarlierHalf(*timeline_.mutable_decisions());
    timeline_.set_partial(true);
  }
  return std::move(timeline_);
}

std::string TimelineBuilder::Text(uint32_t symbol) const {
  return std::string(vocabulary_.Text({.symbol = symbol}));
}

void TimelineBuilder::NotePlaced(uint64_t seq, const Scene& before, const Scene& after,
                                 const Edition& edition) {
  for (const Placed& distraction : after.placed) {
    if (before.Holds(distraction.id)) continue;
    v1::Placement& placement = placements_.emplace_back();
    placement.set_seq(seq);
    placement.set_action_index(actions_made());
    placement.set_id(Text(distraction.id));
    placement.set_type(edition.TypeName(distraction.type));
    placement.set_location(Text(after.location));
    placement.set_for_others(std::ranges::count(after.shared, distraction.id) > 0);
    if (placements_.size() > kTimelinePlacements) placements_.pop_front();
  }
}

void TimelineBuilder::NoteDecision(uint64_t seq, const Event& event) {
  const v1::Scene scene = DetailOf(event).scene();
  if (scene.decision_token().empty() && !scene.decision_timed_out() && scene.failed().empty())
    return;
  v1::SceneDecision& decision = decisions_.emplace_back();
  decision.set_seq(seq);
  decision.set_action_index(actions_made());
  decision.set_location(std::string(vocabulary_.Text(event.location)));
  const SealedDecision sealed = OpenDecision(scene.decision_token()).value_or(SealedDecision());
  decision.set_reason(sealed.reason);
  for (const uint32_t symbol : sealed.asked) decision.add_asked(Text(symbol));
  for (const Name& id : event.placed) decision.add_placed(std::string(vocabulary_.Text(id)));
  *decision.mutable_failed() = scene.failed();

  decision.set_timed_out(scene.decision_timed_out());
  if (decisions_.size() > kTimelinePlacements) decisions_.pop_front();
}

v1::Placement* TimelineBuilder::Standing(uint32_t symbol) {
  const std::string id = Text(symbol);
  const auto it = std::find_if(placements_.rbegin(), placements_.rend(), [&](const auto& placed) {
    return placed.id() == id && !placed.taken() && !placed.gone();
  });
  return it == placements_.rend() ? nullptr : &*it;
}

void TimelineBuilder::NoteAction(uint64_t seq, const Event& event, const Session& session,
                                 const Edition& edition) {
  while (opened_ < records_.size() &&
         Moment(records_[opened_].alarm_ms, records_[opened_].action_index) < last_) {
    ++opened_;
  }
  // The phase is the records', even where today's fold would decide otherwise.
  Phase phase = std::min(session.phase, Phase::kWatching);
  // An alarm resets the odds, so the record has the evidence that raised it.
  const PlayerModel& model = player_.player().model();
  double evidence = model.evidence(edition.rules());
  if (opened_ > 0) {
    const ShiftRow& record = records_[opened_ - 1];
    const bool ended = !IsOpen(record) && Moment(record.end_ms, record.end_index) < last_;
    if (!ended) phase = Phase::kRecovering;
    if (v1::Shift alarm; record.session == session.id && record.seq == seq &&
                         !record.evidence.empty() && alarm.ParseFromString(record.evidence)) {
      evidence = alarm.evidence();
    }
  }

  const Rules& rules = edition.rules();
  const bool starts = shown_++ % step_ == 0;
  v1::TimelinePoint& point =
      starts ? *timeline_.add_points() : *timeline_.mutable_points()->rbegin();
  ++(*point.mutable_mix())[std::string(vocabulary_.Text(event.type))];
  point.set_evidence(starts ? evidence : std::max(point.evidence(), evidence));
  if (point.phase() != v1::PHASE_RECOVERING) point.set_phase(static_cast<v1::Phase>(phase));
  if (shown_ % step_ != 0 && shown_ != actions_) return;

  point.set_action_index(actions_made() - 1);
  point.set_seq(seq);
  *point.mutable_time() = ToTimestamp(last_.first);
  point.set_threshold(std::log(rules.detector.alarm_odds));
  point.set_location(
      Text(event.location.symbol != 0 ? event.location.symbol : session.scene.location));
  const Estimate estimate = model.Preferences(rules);
  point.set_favorite(edition.TypeName(estimate.favorite));
  for (const int type : Each(rules.active)) {
    (*point.mutable_preferences())[edition.TypeName(type)] = estimate.shares[type];
  }
}

}  // namespace playvane
