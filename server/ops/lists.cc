// The paged lists of players, sessions and shifts, and the feed of changes to shifts.
#include <google/protobuf/util/time_util.h>

#include "server/engine/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"
#include "storage/try.h"

namespace playvane {
namespace {

// Just below every row of the first whole millisecond at or after `time`.
absl::StatusOr<Place> PlaceBefore(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return absl::InvalidArgumentError("since and until must lie in the years 1 to 9999");
  }
  return Place{time.seconds() * 1000 + (int64_t{time.nanos()} + 999'999) / 1'000'000, -1};
}

std::vector<int> IfSet(int value) { return value == 0 ? std::vector<int>() : std::vector{value}; }

// Restricts `page` to the player that a filter names, if it names one.
absl::Status FilterByPlayer(const GameView& view, const std::string& player_id, Page& page) {
  if (player_id.empty()) return absl::OkStatus();
  constexpr Id kNobody = MakeId(1, 0);
  return view.Visit(player_id, nullptr, [&](const Partition::Found& found) {
    page.player = found.player != nullptr ? found.player->id() : kNobody;
  });
}

// Passes the rows of the page that `request` asks for to `add`, and returns the next page's token.
template <typename Request, typename Row, typename Add>
absl::StatusOr<std::string> FillPage(const GameView& view, const Request& request, Page page,
                                     Store::Rows<Listed<Row>> (Store::*list)(const Page&),
                                     Add add) {
  page.game = view.game.number();
  const Tokens tokens(Request::descriptor()->name() + (page.newest_first ? "-" : "+"), page.game);
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  page.size = size + 1;  // One more row shows whether this page is the last.
  if (request.has_since()) {
    PV_ASSIGN(page.low, PlaceBefore(request.since()));
  }
  if (request.has_until()) {
    PV_ASSIGN(page.high, PlaceBefore(request.until()));
  }
  if (!request.page_token().empty()) {
    PV_ASSIGN(const Tokens::Numbers after, tokens.Read(request.page_token()));
    (page.newest_first ? page.high : page.low) = Place{after[0], after[1]};
  }
  PV_ASSIGN(const std::vector<Listed<Row>> rows, (view.store.*list)(page));
  for (int i = 0; i < std::ssize(rows); ++i) {
    if (i == size) return tokens.Make({rows[i - 1].place.time_ms, rows[i - 1].place.id});
    PV_TRY(add(rows[i]));
  }
  return "";
}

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
  const Page page{.type = request.favorite(), .phases = IfSet(request.phase())};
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
    *response.add_sessions() = ToMessage(row);
    return absl::OkStatus();
  };
  Page page{.statuses = IfSet(request.status()), .phases = IfSet(request.phase())};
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
            .outcomes = {request.outcomes().begin(), request.outcomes().end()}};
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
