// How many rows a list has. A short one is read and counted. A long one goes by the summary's
// tallies if they count the same thing, and otherwise says "at least".
#pragma once

#include <cstdint>

#include "base/try.h"
#include "server/ops/paging.h"
#include "server/ops/segment.h"

namespace playvane {

// Each is zero if no tally counts such rows.
absl::StatusOr<uint64_t> TalliedSessions(const GameView& view, const Page& page);
absl::StatusOr<uint64_t> TalliedShifts(const GameView& view, const Page& page);
absl::StatusOr<uint64_t> TalliedPlayers(const GameView& view, const Segment& segment);

// `tallied` is from one of those.
template <typename Request, typename Row>
absl::StatusOr<v1::ListCount> CountRows(const GameView& view, const Request& request,
                                        Selection<Row> selection, uint64_t tallied) {
  v1::ListCount total;
  if (tallied > limits::kScannedRows) {
    total.set_count(tallied);
    return total;
  }
  for (Page& page : selection.ranges) PV_TRY(LimitToTimes(request, page));
  Scan<Row> scan(view, selection.list, selection.ranges);
  PV_TRY(scan.ForEach([&](const Listed<Row>& row) -> absl::Status {
    PV_ASSIGN(const bool wanted, selection.Wants(row));
    total.set_count(total.count() + (wanted ? 1 : 0));
    return absl::OkStatus();
  }));
  total.set_at_least(scan.cut() && tallied == 0);
  if (scan.cut()) total.set_count(std::max<uint64_t>(total.count(), tallied));
  return total;
}

}  // namespace playvane
