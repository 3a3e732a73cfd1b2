// State is a fold over events, so a timeline stores nothing: it applies the player's events again.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "server/engine/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/past.h"
#include "server/ops/queries.h"
#include "storage/try.h"

namespace playvane {
namespace {

// ops_service.proto states these.
constexpr uint64_t kTimelinePoints = 400;
constexpr size_t kTimelinePlacements = 1'000;
constexpr size_t kTimelineShifts = 200;

class TimelineBuilder {
 public:
  TimelineBuilder(const GameView& view, const SessionRow& session, uint64_t seed,
                  v1::GetTimelineResponse& timeline)
      : view_(view),
        session_(session),
        step_(
            std::max<uint64_t>(1, (session.action_count + kTimelinePoints - 1) / kTimelinePoints)),
        player_(session.player, session.game, {}, seed),
        timeline_(timeline) {}

  // Returns whether later entries could still add anything.
  absl::StatusOr<bool> Apply(Id id, const Event& event, const Stamp& stamp) {
    PV_TRY(UseEdition(stamp.edition));
    Session* session = player_.Find(id);
    if (session == nullptr) session = &player_.Open(id, id);
    const uint64_t seq = session->next_seq;
    const size_t distractions = session->scene.placed.size();
    std::vector<ShiftRow> news;
    const Session& after = player_.Apply(*session, event, *edition_, stamp.time_ms, news);

    const bool ours = id == session_.id && seq < session_.next_seq;
    for (const ShiftRow& row : news) NoteShift(row, ours);
    if (ours && open_) records_.try_emplace(open_->number, *open_);
    if (records_.size() > kTimelineShifts) records_.erase(records_.begin());
    if (ours) {
      player_.Read(*edition_, [&](const PlayerModel& model) {
        if (event.kind == Event::Kind::kScene) NoteScene(seq, after.scene, model);
        if (event.kind != Event::Kind::kAction) return;
        if (after.scene.placed.size() < distractions) NoteTaken(event.distraction.symbol);
        NoteAction(seq, event, stamp, after, model);
      });
      finished_ = after.next_seq >= session_.next_seq;
    }
    return !finished_ || (open_ && records_.contains(open_->number));
  }

  absl::Status Finish(const std::string& player_id) {
    timeline_.mutable_placements()->Add(placements_.begin(), placements_.end());
    for (const auto& [number, row] : records_) {
      PV_ASSIGN(const std::string session_id, view_.RawId(row.session));
      *timeline_.add_shifts() = view_.Describe(Listed<ShiftRow>{{}, player_id, session_id, row});
    }
    return absl::OkStatus();
  }

 private:
  absl::Status UseEdition(uint32_t number) {
    if (edition_ != nullptr && edition_->number() == number) return absl::OkStatus();
    edition_ = view_.game.edition();
    if (edition_->number() == number) return absl::OkStatus();
    PV_ASSIGN(const auto row, view_.store.FindEdition(session_.game, number));
    if (!row) return absl::UnavailableError("the game's definition is changing: ask again");
    PV_ASSIGN(edition_, view_.game.Compile(*row));
    return absl::OkStatus();
  }

  void NoteShift(const ShiftRow& row, bool ours) {
    if (row.outcome == v1::OUTCOME_UNSPECIFIED) {
      open_ = row;
      return;
    }
    if (open_ && (ours || records_.contains(row.number))) {
      ShiftRow& record = records_[row.number] = *open_;
      record.outcome = row.outcome;
      record.to_type = row.to_type;
      record.distractions = row.distractions;
      record.end_ms = row.end_ms;
    }
    open_.reset();
  }

  void NoteScene(uint64_t seq, const Scene& scene, const PlayerModel& model) {
    for (const Placed& distraction : scene.placed) {
      v1::Placement& placement = placements_.emplace_back();
      placement.set_seq(seq);
      placement.set_action_index(model.action_count());
      placement.set_id(view_.Text(distraction.id));
      placement.set_type(edition_->TypeName(distraction.type));
      placement.set_location(view_.Text(scene.location));
      if (placements_.size() > kTimelinePlacements) placements_.pop_front();
    }
  }

  void NoteTaken(uint32_t symbol) {
    const std::string id = view_.Text(symbol);
    const auto it = std::find_if(placements_.rbegin(), placements_.rend(), [&](const auto& placed) {
      return placed.id() == id && !placed.taken();
    });
    if (it != placements_.rend()) it->set_taken(true);
  }

  void NoteAction(uint64_t seq, const Event& event, const Stamp& stamp, const Session& session,
                  const PlayerModel& model) {
    const Rules& rules = edition_->rules();
    // An alarm resets the odds, so the record has the evidence that raised it.
    double evidence = model.evidence();
    if (v1::Shift alarm; open_ && open_->session == session.id && open_->seq == seq &&
                         !open_->evidence.empty() && alarm.ParseFromString(open_->evidence)) {
      evidence = alarm.evidence();
    }
    const bool starts = (session.action_count - 1) % step_ == 0;
    v1::TimelinePoint& point =
        starts ? *timeline_.add_points() : *timeline_.mutable_points()->rbegin();
    ++(*point.mutable_mix())[std::string(view_.game.vocabulary().Text(event.type))];
    point.set_evidence(starts ? evidence : std::max(point.evidence(), evidence));
    if (point.phase() != v1::PHASE_RECOVERING)
      point.set_phase(static_cast<v1::Phase>(session.phase));
    if (session.action_count % step_ != 0 && session.action_count != session_.action_count) return;

    point.set_action_index(model.action_count() - 1);
    point.set_seq(seq);
    *point.mutable_time() = ToTimestamp(stamp.time_ms);
    point.set_threshold(std::log(rules.detector.alarm_odds));
    point.set_location(
        view_.Text(event.location.symbol != 0 ? event.location.symbol : session.scene.location));
    const Estimate estimate = model.Preferences(rules);
    point.set_favorite(edition_->TypeName(estimate.favorite));
    for (const int type : Each(rules.active)) {
      (*point.mutable_preferences())[edition_->TypeName(type)] = estimate.shares[type];
    }
  }

  const GameView& view_;
  const SessionRow& session_;
  const uint64_t step_;
  Player player_;
  std::shared_ptr<const Edition> edition_;
  std::optional<ShiftRow> open_;
  std::map<uint32_t, ShiftRow> records_;
  std::deque<v1::Placement> placements_;
  bool finished_ = false;
  v1::GetTimelineResponse& timeline_;
};

}  // namespace

absl::StatusOr<v1::GetTimelineResponse> Queries::GetTimeline(
    const v1::GetTimelineRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  SessionRow session;
  uint64_t entries = 0;
  std::vector<ChunkRow> chunks;
  PV_TRY(view.Visit(request.player_id(), &request.session_id(), [&](const Partition::Found& found) {
    session = found.player->Summary(*found.session);
    entries = found.player->next_order();
    found.player->ForEachSession([&](const Session& held) { held.recent.Copy(held.id, chunks); });
  }));
  if (entries > limits::kTimelineEvents) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the player has more than a timeline's limit of ", limits::kTimelineEvents, " events"));
  }
  // Whatever was not in memory a moment ago was in the store by then.
  PV_ASSIGN(const auto sessions, store_.SessionsOf(session.player, limits::kTimelineEvents));
  for (const SessionRow& row : sessions) {
    PV_ASSIGN(auto stored, store_.Chunks(row.id, 1, limits::kSeq + 1));
    std::ranges::move(stored, std::back_inserter(chunks));
  }

  v1::GetTimelineResponse timeline;
  *timeline.mutable_session() =
      ToMessage(Listed<SessionRow>{{}, request.player_id(), request.session_id(), session});
  TimelineBuilder builder(view, session, PlayerSeed(request.game(), request.player_id()), timeline);
  PV_TRY(ReadPast(chunks, [&](Id id, const Event& event, const Stamp& stamp) {
    return stamp.order < entries ? builder.Apply(id, event, stamp) : false;
  }));
  PV_TRY(builder.Finish(request.player_id()));
  return timeline;
}

}  // namespace playvane
