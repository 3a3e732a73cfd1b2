#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "server/model/window_detector.h"
#include "tools/lab/driver.h"

namespace playvane::lab {

// The start of `trace` that Vinogradov (2024) shows a window detector: enough actions to fill its
// windows and judge 50 positions of them. Any more, and the train window would reach the shift.
inline std::span<const Choice> StudyWatch(const CompiledGame& game, std::span<const Choice> trace) {
  constexpr size_t kPositions = 50;
  const DetectorRules& windows = game.rules().detector;
  const size_t rows = windows.train_window + windows.gap_window + windows.test_window;
  return trace.first(std::min(trace.size(), rows + WindowDetector::kRolling + kPositions - 2));
}

}  // namespace playvane::lab
