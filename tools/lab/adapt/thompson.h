// Discounted Thompson sampling (Raj and Kalyani, 2017), with a type for each arm.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tools/lab/adapt/play.h"

namespace playvane::lab::adapt {

struct ThompsonSettings {
  double discount = 1;  // For each scene.
  // The beta prior.
  double prior_takes = 1;
  double prior_passes = 1;
  // What a scene counts for. The published method has 1, and more makes it explore less.
  double evidence = 1;
};

// The settings that it is tuned among. Only `sharpened` ones have an `evidence` above 1.
std::vector<ThompsonSettings> ThompsonGrid(bool sharpened);

// Shows an item of each of the three types with the highest draws. For a world of Stock::kAlike.
std::unique_ptr<Ranker> NewThompson(size_t types, const ThompsonSettings& settings, uint64_t seed);

}  // namespace playvane::lab::adapt
