// The paged list of players.
#include <algorithm>
#include <cmath>

#include "base/try.h"
#include "server/ops/list_counts.h"
#include "server/ops/paging.h"
#include "server/ops/queries.h"
#include "server/ops/segment.h"

namespace playvane {
namespace {

OrderKeys<PlayerRow> PlayerOrders(const GameView& view) {
  using Row = const Listed<PlayerRow>&;
  using Model = const v1::GetPlayerResponse&;
  const auto by_held = [&view](auto key) {
    return [&view, key](Row row) {
      ScannedPlayer player(view, row);
      return player.Held() != nullptr ? key(*player.Held()) : SortKey();
    };
  };
  const auto by_model = [&view](auto key) {
    return [&view, key](Row row) { return key(ScannedPlayer(view, row).Model()); };
  };
  return {
      {"first_time", nullptr},
      {"last_time", by_held([](const HeldPlayer& of) { return SortKey{LastSeenMs(of)}; })},
      {"player_id", [](Row of) { return SortKey{.text = of.player_id}; }},
      {"favorite", by_model([](Model of) { return SortKey{.text = of.favorite()}; })},
      {"confidence",
       by_model([](Model of) { return SortKey{std::llround(of.confidence() * 1e18)}; })},
      {"style", by_model([](Model of) { return SortKey{of.has_style() ? of.style() + 1 : 0}; })},
      {"phase", [](Row of) { return SortKey{of.row.phase}; }},
      {"action_count", [](Row of) { return SortKey::Of(of.row.action_count); }},
      {"session_count",
       by_held([](const HeldPlayer& of) { return SortKey::Of(of.tallies().sessions()); })}};
}

// A row has the favourite of its player's last checkpoint, and an edit or a fit may have changed it
// since. So every row is read if that can be done. In a larger game, only those are read that were
// stored under a name of the type, or under a type that is gone.
absl::StatusOr<std::vector<Page>> PlayerRanges(const GameView& view, const std::string& favorite,
                                               Page page) {
  if (favorite.empty()) return std::vector{page};
  PV_ASSIGN(const Segment everyone, Segment::Parse(view, {}));
  PV_ASSIGN(const uint64_t players, TalliedPlayers(view, everyone));
  if (players <= limits::kScannedRows) return std::vector{page};
  std::vector<std::string> names = view.edition->NamesOf(favorite);
  const std::vector<std::string> active = view.edition->ActiveTypes();
  PV_ASSIGN(const auto stored, view.tallies().Largest(Tally::kFavorite, limits::kPageSize));
  for (const TallyRow& row : stored) {
    PV_TRY(view.CatchUpWith(row.a));
    const std::string name = view.Text(row.a);
    if (std::ranges::count(active, view.edition->PresentName(name)) == 0) names.push_back(name);
  }
  std::vector<Page> ranges;
  for (const std::string& name : names) {
    page.type = name;
    ranges.push_back(page);
  }
  return ranges;
}

}  // namespace

absl::StatusOr<v1::ListPlayersResponse> Queries::ListPlayers(
    const v1::ListPlayersRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::ListPlayersResponse response;
  response.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  PV_ASSIGN(Segment segment, Segment::Parse(view, request.segment(), request.favorite()));
  Page page{.phases = IfSet(request.phase()), .include_test = request.include_test()};
  // An account's row may be younger than its guest's first day, but is never older.
  if (segment.days().first_seen) LimitToDays({.first = segment.days().first_seen->first}, page);

  Selection<PlayerRow> selection{&Store::ListPlayers};
  PV_ASSIGN(selection.ranges, PlayerRanges(view, request.favorite(), page));
  selection.wanted = [&](const Listed<PlayerRow>& row) {
    ScannedPlayer player(view, row);
    return segment.Holds(player);
  };
  PV_TRY(selection.OrderBy(request.order_by(), PlayerOrders(view)));
  const auto describe = [&](const Listed<PlayerRow>& row) { return view.Describe(row); };
  PV_TRY(FillPage(view, request, selection, describe, *response.mutable_players(), response));
  if (!request.count()) return response;

  uint64_t tallied = 0;
  if (page.phases.empty() && !page.include_test && !request.has_since() && !request.has_until()) {
    PV_ASSIGN(tallied, TalliedPlayers(view, segment));
  }
  PV_ASSIGN(*response.mutable_total(), CountRows(view, request, selection, tallied));
  if (segment.incomplete() && tallied <= limits::kScannedRows)
    response.mutable_total()->set_at_least(true);
  return response;
}

}  // namespace playvane
