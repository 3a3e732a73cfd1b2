#include "server/ops/timeline_replay.h"

#include <algorithm>
#include <set>

#include "base/try.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

// Every hourly fit makes an edition, and each takes time to compile.
constexpr size_t kTimelineEditions = 8;

// Evenly spread over `shown`, so that the types of its beginning are drawn as well as those of its
// end. The lead-in's latest take any room that is left.
std::vector<uint32_t> FewEditions(const std::set<uint32_t>& lead_in,
                                  const std::set<uint32_t>& shown) {
  const std::vector<uint32_t> all(shown.begin(), shown.end());
  std::set<uint32_t> few;
  for (size_t i = 0; i < kTimelineEditions && !all.empty(); ++i)
    few.insert(all[i * (all.size() - 1) / (kTimelineEditions - 1)]);
  for (auto it = lead_in.rbegin(); it != lead_in.rend() && few.size() < kTimelineEditions; ++it)
    few.insert(*it);
  return {few.begin(), few.end()};
}

// An account that took its guest's model goes on from the guest's play up to `until_ms`.
absl::Status LeadInFromGuest(const Replay& replay, const Edition& edition, int64_t until_ms,
                             Player& account) {
  const std::vector<Guest>& guests = replay.held.guests();
  const auto giver = std::ranges::find(guests, true, &Guest::gave_model);
  if (giver == guests.end()) return absl::OkStatus();
  const GameView& view = replay.view;
  PV_ASSIGN(std::vector<PlayerSnapshot> linked,
            view.engine.ReadLinked(view.game, replay.player_id));
  for (PlayerSnapshot& snapshot : linked) {
    if (snapshot.row.id != giver->id) continue;
    PV_ASSIGN(const Past past, Past::Read(view.store, {giver->id, limits::kLeadInEvents,
                                                       std::move(snapshot.sessions)}));
    ScratchPlayer guest(account.model().seed());
    PV_TRY(past.Visit([&](Id session, uint64_t /*seq*/, const Event& event, const Stamp& stamp) {
      if (stamp.time_ms <= until_ms) guest.Apply(session, event, edition);
      return absl::OkStatus();
    }));
    account.TakeModelOf(std::move(guest.player()), edition, guest.effects());
  }
  return absl::OkStatus();
}

}  // namespace

ActionCountsAt CountsAtAlarms(const std::vector<ShiftRow>& records) {
  ActionCountsAt counts;
  for (const ShiftRow& record : records) {
    if (record.action_index > 0) counts[{record.session, record.seq}] = record.action_index + 1;
  }
  return counts;
}

absl::StatusOr<Extent> Extent::Of(const Past& past, const ActionCountsAt& counts) {
  Extent extent;
  if (past.whole()) extent.earlier_actions = 0;
  bool first = true;
  PV_TRY(past.Visit([&](Id session, uint64_t seq, const Event& event, const Stamp& stamp) {
    if (std::exchange(first, false)) extent.first_order = stamp.order;
    extent.last_order = stamp.order;
    if (event.kind == Event::Kind::kExpiry) return absl::OkStatus();
    extent.actions += event.kind == Event::Kind::kAction ? 1 : 0;
    if (const auto it = counts.find({session, seq + event.span() - 1}); it != counts.end())
      extent.earlier_actions = it->second - std::min(it->second, extent.actions);
    return absl::OkStatus();
  }));
  return extent;
}

absl::StatusOr<Survey> Survey::Of(const Past& past, const Extent& extent,
                                  const TimelineWindow& window) {
  Survey survey;
  std::set<uint32_t> lead_in;
  std::set<uint32_t> shown;
  uint64_t actions = extent.earlier_actions.value_or(0);
  uint64_t next_order = 0;
  PV_TRY(past.Visit([&](Id session, uint64_t /*seq*/, const Event& event, const Stamp& stamp) {
    const uint64_t action = event.kind == Event::Kind::kAction ? 1 : 0;
    const bool follows = std::exchange(next_order, stamp.order + 1) == stamp.order;
    if (window.Shows(session, actions)) {
      survey.has_gaps |= !shown.empty() && !follows;
      survey.actions += action;
      survey.entries += event.span();
      survey.last_ms = stamp.time_ms;
      survey.sessions.insert(session);
      shown.insert(stamp.edition);
    } else if (shown.empty()) {
      lead_in.insert(stamp.edition);
    }
    actions += action;
    return absl::OkStatus();
  }));
  if (!shown.empty()) survey.editions = FewEditions(lead_in, shown);
  return survey;
}

absl::StatusOr<Replayed> ReplayTimeline(Replay replay) {
  if (replay.survey.editions.empty()) return Replayed();
  const GameView& view = replay.view;
  PV_TRY(view.CatchUp());
  std::vector<std::shared_ptr<const Edition>> editions;
  for (const uint32_t number : replay.survey.editions) {
    PV_ASSIGN(editions.emplace_back(), view.game.EditionNumbered(number));
  }
  std::map<Id, std::string> session_ids;
  for (const Id session : replay.survey.sessions) {
    PV_ASSIGN(session_ids[session], view.engine.RawId(session));
  }
  // A record's count is stored only when it ends.
  const PlayerModel& model = replay.held.player().model();
  for (ShiftRow& record : replay.records) {
    if (record.outcome == v1::OUTCOME_UNSPECIFIED && record.number == model.records())
      record.distractions = model.distractions();
  }

  ScratchPlayer player =
      ScratchPlayer::After(replay.extent.earlier_actions.value_or(0), model.seed());
  TimelineBuilder builder({.vocabulary = view.game.vocabulary(),
                           .present = *view.edition,
                           .records = replay.records,
                           .window = replay.window,
                           .actions = replay.survey.actions,
                           .number = replay.number},
                          player);
  size_t at = 0;
  PV_TRY(replay.past.Visit([&](Id session, uint64_t seq, const Event& event, const Stamp& stamp) {
    while (at + 1 < editions.size() && editions[at]->number() < stamp.edition) ++at;
    if (stamp.order == 0)
      PV_TRY(LeadInFromGuest(replay, *editions[at], stamp.time_ms, player.player()));
    builder.Apply(session, session_ids[session], seq, event, *editions[at], stamp);
    return absl::OkStatus();
  }));

  Replayed replayed{builder.Finish()};
  for (const RecordSpans::Span& span : builder.Spans())
    replayed.covered[span.record->number] = {.first = span.first_action, .last = span.last_action};
  return replayed;
}

}  // namespace playvane
