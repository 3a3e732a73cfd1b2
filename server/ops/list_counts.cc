#include "server/ops/list_counts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "server/ops/counts.h"

namespace playvane {
namespace {

TallyReader TalliesFor(const GameView& view, uint32_t label, DaySpan days) {
  if (days == DaySpan()) return {view.store, view.game.number(), label};
  return {view.store, view.game.number(), label, days.first, days.last};
}

// Nothing unless the page is of whole days, and of the players whom the summary counts.
std::optional<TallyReader> TalliesFor(const GameView& view, const Page& page) {
  const Page all;
  const auto midnight = [](Place place) {
    return place.time_ms > 0 && place.time_ms % kDayMs == 0;
  };
  if (page.player != 0 || page.include_test || (page.low != all.low && !midnight(page.low)) ||
      (page.high != all.high && !midnight(page.high)))
    return std::nullopt;
  return TalliesFor(view, page.label, {DayOf(page.low.time_ms), DayOf(page.high.time_ms - 1)});
}

bool LetsThrough(const std::vector<int>& filter, uint32_t value) {
  return filter.empty() || std::ranges::count(filter, static_cast<int>(value)) > 0;
}

}  // namespace

absl::StatusOr<uint64_t> TalliedSessions(const GameView& view, const Page& page) {
  const std::optional<TallyReader> tallies = TalliesFor(view, page);
  if (!tallies || !page.statuses.empty() || !page.phases.empty()) return 0;
  PV_ASSIGN(const Counts counts, CountsOf(*tallies));
  return counts.totals.sessions();
}

absl::StatusOr<uint64_t> TalliedShifts(const GameView& view, const Page& page) {
  const std::optional<TallyReader> tallies = TalliesFor(view, page);
  if (!tallies) return 0;
  PV_ASSIGN(const auto rows, tallies->Sums(Tally::kOutcome));
  double count = 0;
  for (const TallyRow& row : rows) {
    if (!LetsThrough(page.kinds, row.a)) continue;
    if (LetsThrough(page.outcomes, row.b)) count += row.value;
    // The tally of open records counts every record that ever opened.
    if (row.b != v1::OUTCOME_UNSPECIFIED && LetsThrough(page.outcomes, v1::OUTCOME_UNSPECIFIED))
      count -= row.value;
  }
  return std::llround(std::max(count, 0.0));
}

absl::StatusOr<uint64_t> TalliedPlayers(const GameView& view, const Segment& segment) {
  const Segment::Days& days = segment.days();
  // Whoever was new or shifted on a day also played on it.
  const std::optional<DaySpan> span = days.shifted      ? days.shifted
                                      : days.first_seen ? days.first_seen
                                                        : days.played;
  if (segment.has_details() || (days.shifted && days.first_seen) ||
      (days.played && days.played != span))
    return 0;
  PV_ASSIGN(const Counts counts,
            CountsOf(TalliesFor(view, segment.label(), span.value_or(DaySpan()))));
  if (days.shifted) return counts.totals.shifted_players();
  return days.first_seen ? counts.totals.new_players() : counts.totals.players();
}

}  // namespace playvane
