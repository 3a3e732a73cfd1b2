#pragma once

#include "server/ops/game_view.h"

namespace playvane {

// Lists the game's experiments in `summary`, with the results of the one that `request` asks for.
// `span` is the request's, and `tallies` has its label.
absl::Status AddExperiments(const GameView& view, const TallyReader& tallies,
                            const v1::GetSummaryRequest& request, const TimeSpan& span,
                            int64_t now_ms, v1::GetSummaryResponse& summary);

}  // namespace playvane
