// Means over a log. One player's measurements are not independent, so intervals resample players.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "base/random.h"
#include "tools/analyze/prediction/player_sum.h"
#include "tools/lab/quantile.h"
#include "tools/lab/report.h"
#include "tools/lab/trials.h"

namespace playvane::lab {

// The mean of all measurements, or NaN if there are none. Its 95% interval comes from
// `options.trials` resamplings, which are the same in every call with as many measured players.
inline Cell MeanOverPlayers(const Options& options, std::vector<PlayerSum> players) {
  std::erase_if(players, [](const PlayerSum& player) { return player.count == 0; });
  if (players.empty()) return {.value = std::numeric_limits<double>::quiet_NaN()};
  const auto mean = [&](auto pick) {
    PlayerSum all;
    for (size_t i = 0; i < players.size(); ++i) {
      const PlayerSum& player = players[pick(i)];
      all.sum += player.sum;
      all.count += player.count;
    }
    return all.sum / static_cast<double>(all.count);
  };
  SplitMix random(options.seed);
  std::vector<double> means(options.trials);
  for (double& one : means) one = mean([&](size_t) { return random.Below(players.size()); });
  return {.value = mean(std::identity()),
          .interval = Interval{Quantile(means, 0.025), Quantile(means, 0.975)}};
}

}  // namespace playvane::lab
