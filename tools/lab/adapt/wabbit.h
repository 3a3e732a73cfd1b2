// Vowpal Wabbit's contextual bandit, with an item for each action. The program learns a linear
// model of an item's cost from each round of play, and the lab serves slates by its weights.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/lab/adapt/play.h"

namespace playvane::lab::adapt {

// The flags that it is tuned among, each list with spaces between them.
std::vector<std::string> WabbitLearners();

struct Exploration {
  double epsilon = 0;      // The chance that the slate's last item is drawn evenly.
  double temperature = 0;  // Of a softmax over the types' best items.
};
std::vector<Exploration> WabbitExplorations();

// Returns the weights after playing and learning from each round in turn. `python` is an
// interpreter that has the vowpalwabbit package. FailedPrecondition if it fails.
absl::StatusOr<std::vector<double>> TrainWabbit(const std::string& python, const std::string& flags,
                                                std::span<const Cohort> rounds);

// Shows the cheapest items that differ in their main types. `world` and `weights` must outlive it.
std::unique_ptr<Ranker> NewWabbit(const World& world, const std::vector<double>& weights,
                                  Exploration exploration, uint64_t seed);

}  // namespace playvane::lab::adapt
