// How well the model and three baselines predict a player's next actions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/games/edition.h"
#include "tools/analyze/prediction/player_sum.h"
#include "tools/analyze/prediction/population.h"

namespace playvane::prediction {

enum Predictor : uint8_t { kServed, kShares, kDecayedCounts, kMarkovMixture };
inline constexpr std::array kPredictorNames = {"Playvane's preferences", "Population's shares",
                                               "Tuned decayed counts", "Markov mixture"};
// How many actions a prediction is scored on.
inline constexpr std::array<size_t, 2> kHorizons = {1, 20};
// Nothing is predicted until a player has made this many.
inline constexpr size_t kFirstPrediction = 20;
// A shorter trace is not scored.
inline constexpr size_t kLeastActions = kFirstPrediction + kHorizons.back();

// One player's log losses, by predictor and then by horizon.
using Losses = std::array<std::array<PlayerSum, kHorizons.size()>, kPredictorNames.size()>;

// Tunes the baselines on `training`, to which `game` and `population` were fitted. Returns the
// losses of each of `held_out`, at points that `seed` draws.
std::vector<Losses> ScorePredictions(const Edition& game, const Population& population,
                                     std::span<const Trace> training,
                                     std::span<const Trace> held_out, uint64_t seed);

}  // namespace playvane::prediction
