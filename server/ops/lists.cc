// The paged lists of sessions and shifts, and the feed of changes to shifts.
#include <algorithm>

#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/cursors.h"
#include "server/ops/game_view.h"
#include "server/ops/list_counts.h"
#include "server/ops/paging.h"
#include "server/ops/queries.h"

namespace playvane {
namespace {

OrderKeys<SessionRow> SessionOrders() {
  using Row = const Listed<SessionRow>&;
  return {{"start_time", nullptr},
          {"last_event_time", [](Row of) { return SortKey{of.row.last_event_ms}; }},
          {"action_count", [](Row of) { return SortKey::Of(of.row.action_count); }},
          {"player_id", [](Row of) { return SortKey{.text = of.player_id}; }},
          {"session_id", [](Row of) { return SortKey{.text = of.session_id}; }},
          {"status", [](Row of) { return SortKey{of.row.status}; }},
          {"phase", [](Row of) { return SortKey{of.row.phase}; }}};
}

OrderKeys<ShiftRow> ShiftOrders(const GameView& view) {
  using Row = const Listed<ShiftRow>&;
  const auto type = [&view](std::string ShiftRow::*end) {
    return [&view, end](Row of) { return SortKey{.text = view.edition->PresentName(of.row.*end)}; };
  };
  return {{"alarm_time", nullptr},
          {"player_id", [](Row of) { return SortKey{.text = of.player_id}; }},
          {"from_type", type(&ShiftRow::from_type)},
          {"to_type", type(&ShiftRow::to_type)},
          {"outcome", [](Row of) { return SortKey{of.row.outcome}; }},
          {"location", [&view](Row of) { return SortKey{.text = view.Text(of.row.location)}; }},
          {"action_index", [](Row of) { return SortKey::Of(of.row.action_index); }},
          {"distractions", [](Row of) { return SortKey{of.row.distractions}; }}};
}

// One for each name that a type in the request may be stored under.
std::vector<Page> ShiftRanges(const Edition& edition, const v1::ListShiftsRequest& request,
                              Page page) {
  for (const std::string& type : {request.from_type(), request.to_type(), request.type()}) {
    if (type.empty()) continue;
    std::vector<Page> ranges;
    for (const std::string& name : edition.NamesOf(type)) {
      page.type = name;
      ranges.push_back(page);
    }
    return ranges;
  }
  return {page};
}

// The filters that no index serves.
bool HasShiftDetails(const v1::ListShiftsRequest& request) {
  return request.has_from_type() || request.has_to_type() || request.has_location() ||
         request.has_from_style() || request.has_to_style();
}

bool MeetsShiftDetails(const Edition& edition, const v1::ListShiftsRequest& request,
                       const v1::Shift& shift) {
  const std::string either = edition.PresentName(request.type());
  return (either.empty() || shift.from_type() == either || shift.to_type() == either) &&
         (!request.has_from_type() ||
          shift.from_type() == edition.PresentName(request.from_type())) &&
         (!request.has_to_type() || shift.to_type() == edition.PresentName(request.to_type())) &&
         (!request.has_location() || shift.location() == request.location()) &&
         (!request.has_from_style() ||
          (shift.has_from_style() && shift.from_style() == request.from_style())) &&
         (!request.has_to_style() ||
          (shift.has_to_style() && shift.to_style() == request.to_style()));
}

}  // namespace

absl::StatusOr<v1::ListSessionsResponse> Queries::ListSessions(
    const v1::ListSessionsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListSessionsResponse response;
  response.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  Page page{.statuses = IfSet(request.status()),
            // A session with no phase only carries a tester's commands.
            .phases = request.phase() != 0 ? IfSet(request.phase()) : std::vector{1, 2, 3},
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  Selection<SessionRow> selection{&Store::ListSessions, {page}};
  PV_TRY(selection.OrderBy(request.order_by(), SessionOrders()));
  const auto describe = [&](const Listed<SessionRow>& row) { return view.Describe(row); };
  PV_TRY(FillPage(view, request, selection, describe, *response.mutable_sessions(), response));
  if (!request.count()) return response;
  PV_TRY(LimitToTimes(request, page));
  PV_ASSIGN(const uint64_t tallied, TalliedSessions(view, page));
  PV_ASSIGN(*response.mutable_total(), CountRows(view, request, selection, tallied));
  return response;
}

absl::StatusOr<v1::ListShiftsResponse> Queries::ListShifts(const v1::ListShiftsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListShiftsResponse response;
  Page page{.kinds = IfSet(request.only_unmet()      ? v1::SHIFT_KIND_UNMET
                           : request.include_unmet() ? v1::SHIFT_KIND_UNSPECIFIED
                                                     : v1::SHIFT_KIND_SHIFT),
            .outcomes = {request.outcomes().begin(), request.outcomes().end()},
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  const auto describe = [&](const Listed<ShiftRow>& row) { return view.Describe(row); };
  Selection<ShiftRow> selection{.list = &Store::ListShifts,
                                .ranges = ShiftRanges(*view.edition, request, page),
                                .descending = request.newest_first()};
  if (HasShiftDetails(request)) {
    selection.wanted = [&](const Listed<ShiftRow>& row) {
      return MeetsShiftDetails(*view.edition, request, describe(row));
    };
  }
  PV_TRY(selection.OrderBy(request.order_by(), ShiftOrders(view)));
  engine_.AwaitRecords();
  PV_TRY(FillPage(view, request, selection, describe, *response.mutable_shifts(), response));
  if (!request.count()) return response;
  uint64_t tallied = 0;
  if (request.type().empty() && !HasShiftDetails(request)) {
    PV_TRY(LimitToTimes(request, page));
    PV_ASSIGN(tallied, TalliedShifts(view, page));
  }
  PV_ASSIGN(*response.mutable_total(), CountRows(view, request, selection, tallied));
  return response;
}

absl::StatusOr<v1::WatchShiftsResponse> Queries::PollShifts(const v1::WatchShiftsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  Cursor cursor(store_, view.game.number(), Feed::kShifts, request.resume_anyway());
  PV_ASSIGN(const FeedPlace start, cursor.Resume(request.cursor()));
  int64_t version = start.last_read();
  if (request.cursor().empty() && request.from_now()) {
    PV_ASSIGN(version, store_.LastCursor());
  }
  v1::WatchShiftsResponse response;
  constexpr int kShiftsAtOnce = limits::kPageSize / 2;
  bool more = true;
  while (more && response.shifts().empty()) {
    PV_ASSIGN(const auto rows, store_.ShiftChanges(view.game.number(), version, kShiftsAtOnce));
    more = rows.size() == kShiftsAtOnce;
    if (rows.empty()) break;
    PV_TRY(view.CatchUp());
    version = rows.back().place.id;
    for (const Listed<ShiftRow>& row : rows) {
      if (request.include_unmet() || row.row.kind == v1::SHIFT_KIND_SHIFT) {
        *response.add_shifts() = view.Describe(row);
      }
    }
  }
  PV_ASSIGN(*response.mutable_cursor(), cursor.Finish({version + 1}, more));
  return response;
}

}  // namespace playvane
