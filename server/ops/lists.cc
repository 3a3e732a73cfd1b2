// The paged lists of players, sessions and shifts, and the feed of changes to shifts.
#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/cursors.h"
#include "server/ops/game_view.h"
#include "server/ops/paging.h"
#include "server/ops/queries.h"

namespace playvane {
namespace {

std::vector<int> IfSet(int value) { return value == 0 ? std::vector<int>() : std::vector{value}; }

}  // namespace

absl::StatusOr<v1::ListPlayersResponse> Queries::ListPlayers(
    const v1::ListPlayersRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListPlayersResponse response;
  response.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  const auto describe = [&](const Listed<PlayerRow>& row) { return view.Describe(row); };
  const Page page{.type = request.favorite(),
                  .phases = IfSet(request.phase()),
                  .include_test = request.include_test()};
  PV_ASSIGN(*response.mutable_next_page_token(), FillPage(view, request, page, &Store::ListPlayers,
                                                          describe, *response.mutable_players()));
  return response;
}

absl::StatusOr<v1::ListSessionsResponse> Queries::ListSessions(
    const v1::ListSessionsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListSessionsResponse response;
  response.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  const auto describe = [&](const Listed<SessionRow>& row) { return view.Describe(row); };
  Page page{.statuses = IfSet(request.status()),
            // A session with no phase only carries a tester's commands.
            .phases = request.phase() != 0 ? IfSet(request.phase()) : std::vector{1, 2, 3},
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  PV_ASSIGN(*response.mutable_next_page_token(), FillPage(view, request, page, &Store::ListSessions,
                                                          describe, *response.mutable_sessions()));
  return response;
}

absl::StatusOr<v1::ListShiftsResponse> Queries::ListShifts(const v1::ListShiftsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListShiftsResponse response;
  const auto describe = [&](const Listed<ShiftRow>& row) { return view.Describe(row); };
  Page page{.newest_first = request.newest_first(),
            .type = request.type(),
            .kinds = IfSet(request.include_unmet() ? 0 : v1::SHIFT_KIND_SHIFT),
            .outcomes = {request.outcomes().begin(), request.outcomes().end()},
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  engine_.AwaitRecords();
  PV_ASSIGN(*response.mutable_next_page_token(), FillPage(view, request, page, &Store::ListShifts,
                                                          describe, *response.mutable_shifts()));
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
