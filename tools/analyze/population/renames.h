// Finds types that a game's update may have renamed, which reads as a change in every player.
#pragma once

#include <string>
#include <vector>

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/ranked_types.h"

namespace playvane {

struct Rename {
  std::string from;
  std::string to;
};

// Pairs each type that is gone by the end of `mix` with one that is absent at its start, and that
// the same players use. A mix without dates shows none, as levels follow each other in the same
// way.
std::vector<Rename> LikelyRenames(const ActionLog& log, const RankedTypes& types,
                                  const analysis::v1::MixOverTime& mix);

}  // namespace playvane
