// GetTimeline: which events and records a session's timeline is made of, and which a shift's.
#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/queries.h"
#include "server/ops/timeline_replay.h"

namespace playvane {
namespace {

// How many more events than its own a session's timeline reads of each session beside it.
constexpr uint64_t kEventsBeside = 100'000;
// ops_service.proto states it.
constexpr int kTimelineShifts = 200;
// A shift's timeline shows at least this many actions of ordinary play before and after it.
constexpr uint64_t kActionsBeforeShift = 40;
constexpr uint64_t kActionsAfterShift = 20;
// A first guess, for how much to read. Most games send far fewer scenes than actions.
constexpr uint64_t kEventsPerAction = 3;

TimelineWindow Zoomed(TimelineWindow window, const v1::GetTimelineRequest& request) {
  window.first = std::max(window.first, request.first_action());
  if (request.has_last_action()) window.last = std::min(window.last, request.last_action());
  return window;
}

// The session's latest events, with the player's others before and between them.
absl::StatusOr<Past> ReadSessionsPast(Store& store, PlayerSnapshot player) {
  const SessionRow session = player.sessions.front().row;
  const uint64_t events = std::min(session.next_seq - 1, limits::kTimelineEvents);
  PV_ASSIGN(std::vector<ChunkRow> chunks,
            store.Chunks(session.id, session.next_seq - events, session.next_seq));
  std::ranges::move(player.sessions.front().history.recent, std::back_inserter(chunks));
  if (chunks.empty()) return Past();

  uint64_t end_order = 0;
  PV_TRY((History{session.id, {chunks.back()}}.Read(
      store, chunks.back().first_seq, session.next_seq,
      [&](uint64_t /*seq*/, const Event& /*event*/, const Stamp& stamp) {
        end_order = stamp.order + 1;
      })));
  end_order = std::max(end_order, chunks.back().first_order);
  PV_ASSIGN(Past past,
            Past::Read(store, {.player = session.player,
                               .events = limits::kLeadInEvents,
                               .in_memory = std::move(player.sessions),
                               .before = &session,
                               .events_beside = std::min(end_order - chunks.front().first_order,
                                                         events + kEventsBeside),
                               .end_order = end_order}));
  past.Add(std::move(chunks));
  return past;
}

// The player's latest records that opened by `time_ms`, oldest first.
absl::StatusOr<std::vector<Listed<ShiftRow>>> RecordsUntil(Store& store, const SessionRow& session,
                                                           int64_t time_ms) {
  PV_ASSIGN(std::vector<Listed<ShiftRow>> listed, store.ListShifts({.game = session.game,
                                                                    .size = kTimelineShifts,
                                                                    .high = {time_ms + 1, -1},
                                                                    .player = session.player}));
  std::ranges::sort(listed, {}, [](const Listed<ShiftRow>& record) { return record.row.number; });
  return listed;
}

std::vector<ShiftRow> BareRecords(const std::vector<Listed<ShiftRow>>& listed) {
  std::vector<ShiftRow> rows(listed.size());
  std::ranges::transform(listed, rows.begin(), &Listed<ShiftRow>::row);
  return rows;
}

absl::StatusOr<v1::GetTimelineResponse> SessionTimeline(const GameView& view,
                                                        const v1::GetTimelineRequest& request) {
  PV_ASSIGN(PlayerSnapshot snapshot, view.ReadSession(request.player_id(), request.session_id()));
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(snapshot.row));
  const SessionRow row = snapshot.sessions.front().row;
  PV_ASSIGN(const HeldSession session, SessionOfRow(row));
  PV_ASSIGN(const Past past, ReadSessionsPast(view.store, std::move(snapshot)));
  view.engine.AwaitRecords();
  PV_ASSIGN(auto records, RecordsUntil(view.store, row, row.last_event_ms));

  ActionCountsAt counts = CountsAtAlarms(BareRecords(records));
  if (session.player_actions != 0) counts[{row.id, row.next_seq - 1}] = session.player_actions;
  PV_ASSIGN(const Extent extent, Extent::Of(past, counts));
  const TimelineWindow whole{.session = row.id};
  const TimelineWindow window = Zoomed(whole, request);
  PV_ASSIGN(const Survey all, Survey::Of(past, extent, whole));
  PV_ASSIGN(const Survey survey, window == whole ? all : Survey::Of(past, extent, window));
  if (std::ssize(records) == kTimelineShifts && survey.last_ms < all.last_ms) {
    PV_ASSIGN(records, RecordsUntil(view.store, row, survey.last_ms));
  }
  PV_ASSIGN(Replayed replayed, ReplayTimeline({view, request.player_id(), *held, past, extent,
                                               survey, window, BareRecords(records)}));

  v1::GetTimelineResponse& timeline = replayed.timeline;
  *timeline.mutable_session() =
      view.Describe(Listed<SessionRow>{{}, request.player_id(), request.session_id(), row});
  if (all.entries < row.next_seq - 1 || (!extent.earlier_actions && row.action_count > 0))
    timeline.set_partial(true);
  PV_TRY(view.CatchUp());
  for (const Listed<ShiftRow>& record : records) {
    // Retention may have dropped the events of one that opened here.
    if (replayed.covered.contains(record.row.number) ||
        window.Shows(record.row.session, record.row.action_index))
      *timeline.add_shifts() = view.Describe(record);
  }
  return std::move(timeline);
}

// From the first action that a shift concerns to the last, with some ordinary play on each side.
TimelineWindow WithMargins(uint64_t first, uint64_t last) {
  const uint64_t length = last - std::min(first, last);
  return {.first = first - std::min(first, std::max(kActionsBeforeShift, length / 2)),
          .last = last + std::max(kActionsAfterShift, length / 4)};
}

// Reads and applies the events around one record.
class ShiftReader {
 public:
  ShiftReader(const GameView& view, const v1::GetTimelineRequest& request,
              const std::vector<ShiftRow>& records, const ShiftRow& record,
              const PlayerSnapshot& snapshot, const HeldPlayer& held)
      : view_(view),
        request_(request),
        records_(records),
        record_(record),
        held_(held),
        query_{.player = record.player,
               .session = record.session,
               .seq = record.seq,
               .time_ms = record.alarm_ms,
               .in_memory = snapshot.sessions} {}

  absl::StatusOr<Replayed> Run() {
    v1::Shift alarm;
    uint64_t first = !record_.evidence.empty() && alarm.ParseFromString(record_.evidence)
                         ? alarm.onset_index()
                         : record_.action_index;
    uint64_t last = record_.outcome == v1::OUTCOME_UNSPECIFIED ? held_.player().facts().action_count
                                                               : record_.end_index;
    last = std::max(last, record_.action_index);
    // Only its events tell where a search that it took over began, or where one of 0.1.2 ended.
    for (;;) {
      const TimelineWindow window = WithMargins(first, last);
      PV_TRY(Read(window));
      PV_ASSIGN(Replayed replayed, Apply(window));
      const auto covered = replayed.covered.find(record_.number);
      if (covered == replayed.covered.end() ||
          (covered->second.first >= first && covered->second.last <= last)) {
        const TimelineWindow zoomed = Zoomed(window, request_);
        return zoomed == window ? std::move(replayed) : Apply(zoomed);
      }
      first = std::min(first, covered->second.first);
      last = std::max(last, covered->second.last);
    }
  }

 private:
  // Reads further until it has the window, or there is no more.
  absl::Status Read(const TimelineWindow& window) {
    constexpr uint64_t kMost = limits::kTimelineEvents / 2;
    constexpr uint64_t kGrowth = 4;
    const auto events = [&](uint64_t actions) {
      return std::min(actions * kEventsPerAction, kMost);
    };
    query_.before = limits::kLeadInEvents + events(record_.action_index - window.first);
    query_.after = events(window.last - record_.action_index);
    for (;;) {
      PV_ASSIGN(past_, Past::Around(view_.store, query_));
      PV_ASSIGN(extent_, Extent::Of(past_, CountsAtAlarms({record_})));
      const uint64_t earlier = extent_.earlier_actions.value_or(0);
      const bool lacks_start = earlier > window.first;
      const bool lacks_end = earlier + extent_.actions <= window.last;
      const bool back =
          lacks_start && past_.CutBefore(extent_.first_order) && query_.before < kMost;
      const bool on = lacks_end && past_.CutAfter(extent_.last_order) && query_.after < kMost;
      cut_short_ =
          lacks_start || (lacks_end && extent_.last_order + 1 < held_.player().facts().next_order);
      if (!back && !on) return absl::OkStatus();
      if (back) query_.before = std::min(query_.before * kGrowth, kMost);
      if (on) query_.after = std::min(query_.after * kGrowth, kMost);
    }
  }

  absl::StatusOr<Replayed> Apply(const TimelineWindow& window) const {
    PV_ASSIGN(const Survey survey, Survey::Of(past_, extent_, window));
    PV_ASSIGN(Replayed replayed, ReplayTimeline({view_, request_.player_id(), held_, past_, extent_,
                                                 survey, window, records_, record_.number}));
    if (cut_short_ || survey.has_gaps || past_.sessions().empty())
      replayed.timeline.set_partial(true);
    for (const SessionRow& row : past_.sessions()) {
      if (!survey.sessions.contains(row.id)) continue;
      PV_ASSIGN(const std::string id, view_.engine.RawId(row.id));
      *replayed.timeline.add_sessions() =
          view_.Describe(Listed<SessionRow>{{}, request_.player_id(), id, row});
    }
    return replayed;
  }

  const GameView& view_;
  const v1::GetTimelineRequest& request_;
  const std::vector<ShiftRow>& records_;
  const ShiftRow& record_;
  const HeldPlayer& held_;
  AroundQuery query_;
  Past past_;
  Extent extent_;
  bool cut_short_ = false;  // Whether the player has had events at the window's ends that it lacks.
};

absl::StatusOr<v1::GetTimelineResponse> ShiftTimeline(const GameView& view,
                                                      const v1::GetTimelineRequest& request) {
  // Only a tester can open more than this within the margins.
  constexpr int64_t kNeighbours = 20;
  const std::string& player_id = request.player_id();
  const int64_t number = request.shift_number();
  PV_ASSIGN(const std::optional<PlayerSnapshot> known, view.ReadPlayer(player_id));
  if (!known) return absl::NotFoundError("no event of this player has arrived");
  view.engine.AwaitRecords();
  PV_ASSIGN(const std::vector<ShiftRow> records,
            view.store.ShiftsNumbered(known->row.id, number - kNeighbours, number + kNeighbours));
  const auto record = std::ranges::find(records, request.shift_number(), &ShiftRow::number);
  if (record == records.end())
    return absl::NotFoundError(absl::StrCat("this player has no shift with the number ", number));

  // Copied after the records were read, so that it has every event that they speak of.
  PV_ASSIGN(const std::string session_id, view.engine.RawId(record->session));
  PV_ASSIGN(const PlayerSnapshot snapshot, view.ReadSession(player_id, session_id));
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(snapshot.row));
  PV_ASSIGN(Replayed replayed, ShiftReader(view, request, records, *record, snapshot, *held).Run());

  v1::GetTimelineResponse& timeline = replayed.timeline;
  PV_TRY(view.CatchUp());
  *timeline.mutable_session() =
      view.Describe(Listed<SessionRow>{{}, player_id, session_id, snapshot.sessions.front().row});
  for (const ShiftRow& row : records) {
    if (row.number != number && !replayed.covered.contains(row.number)) continue;
    PV_ASSIGN(const std::string id, view.engine.RawId(row.session));
    *timeline.add_shifts() = view.Describe(Listed<ShiftRow>{{}, player_id, id, row});
  }
  return std::move(timeline);
}

}  // namespace

absl::StatusOr<v1::GetTimelineResponse> Queries::GetTimeline(
    const v1::GetTimelineRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  if (request.has_last_action() && request.last_action() < request.first_action())
    return absl::InvalidArgumentError("lastAction is before firstAction");
  if (request.shift_number() == 0) return SessionTimeline(view, request);
  if (!request.session_id().empty())
    return absl::InvalidArgumentError("give either sessionId or shiftNumber, and not both");
  return ShiftTimeline(view, request);
}

}  // namespace playvane
