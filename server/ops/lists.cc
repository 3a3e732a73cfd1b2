// The paged lists of players, sessions and shifts, and the feed of changes to shifts.
#include "server/engine/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/paging.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"
#include "storage/try.h"

namespace playvane {
namespace {

std::vector<int> IfSet(int value) { return value == 0 ? std::vector<int>() : std::vector{value}; }

}  // namespace

absl::StatusOr<v1::ListPlayersResponse> Queries::ListPlayers(
    const v1::ListPlayersRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListPlayersResponse response;
  response.set_max_lag_ms(FreshenedLagMs(engine_));
  const auto add = [&](const Listed<PlayerRow>& row) {
    PV_ASSIGN(*response.add_players(), view.Describe(row));
    return absl::OkStatus();
  };
  const Page page{.type = request.favorite(),
                  .phases = IfSet(request.phase()),
                  .include_test = request.include_test()};
  PV_ASSIGN(*response.mutable_next_page_token(),
            FillPage(view, request, page, &Store::ListPlayers, add));
  return response;
}

absl::StatusOr<v1::ListSessionsResponse> Queries::ListSessions(
    const v1::ListSessionsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListSessionsResponse response;
  response.set_max_lag_ms(FreshenedLagMs(engine_));
  const auto add = [&](const Listed<SessionRow>& row) {
    *response.add_sessions() = view.Describe(row);
    return absl::OkStatus();
  };
  Page page{.statuses = IfSet(request.status()),
            .phases = IfSet(request.phase()),
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  PV_ASSIGN(*response.mutable_next_page_token(),
            FillPage(view, request, page, &Store::ListSessions, add));
  return response;
}

absl::StatusOr<v1::ListShiftsResponse> Queries::ListShifts(const v1::ListShiftsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListShiftsResponse response;
  const auto add = [&](const Listed<ShiftRow>& row) {
    *response.add_shifts() = view.Describe(row);
    return absl::OkStatus();
  };
  Page page{.newest_first = request.newest_first(),
            .type = request.type(),
            .kinds = IfSet(request.include_unmet() ? 0 : v1::SHIFT_KIND_SHIFT),
            .outcomes = {request.outcomes().begin(), request.outcomes().end()},
            .include_test = request.include_test()};
  PV_ASSIGN(page.label, view.Label(request.label()));
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  PV_ASSIGN(*response.mutable_next_page_token(),
            FillPage(view, request, page, &Store::ListShifts, add));
  return response;
}

absl::StatusOr<v1::WatchShiftsResponse> Queries::PollShifts(const v1::WatchShiftsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Tokens tokens("changes", view.game.number(), "cursor");
  PV_ASSIGN(Tokens::Numbers cursor, tokens.Read(request.cursor()));
  int64_t& version = cursor[0];
  if (request.cursor().empty() && request.from_now()) {
    PV_ASSIGN(version, store_.LastShiftVersion(view.game.number()));
  }
  v1::WatchShiftsResponse response;
  while (response.shifts().empty()) {
    PV_ASSIGN(const auto rows,
              store_.ShiftChanges(view.game.number(), version, limits::kPageSize / 2));
    if (rows.empty()) break;
    PV_TRY(view.CatchUp());
    version = rows.back().place.id;
    for (const Listed<ShiftRow>& row : rows) {
      if (request.include_unmet() || row.row.kind == v1::SHIFT_KIND_SHIFT) {
        *response.add_shifts() = view.Describe(row);
      }
    }
  }
  response.set_cursor(tokens.Make(cursor));
  return response;
}

}  // namespace playvane
