#pragma once

#include "server/ops/game_view.h"
#include "server/ops/segment.h"

namespace playvane {

// Fills in all that counts players, by reading those of `segment`, or a sample in a large game.
absl::Status AddStyleSizes(const GameView& view, Segment& segment, v1::GetStylesResponse& styles);

}  // namespace playvane
