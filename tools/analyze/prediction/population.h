// What the baselines know about a game. They ignore neutral actions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane::prediction {

// By type. A player takes one of the types on offer, with a chance in proportion to its weight.
using Weights = std::vector<double>;

// The chance of the type that was taken, which must not be neutral.
double Chance(const Weights& weights, const Choice& choice);

// How often each type was taken, and how often some weights expected it from the same offers.
struct Tally {
  explicit Tally(size_t types, double prior = 0) : taken(types, prior), expected(types, prior) {}
  void Add(const Choice& choice, const Weights& weights);

  Weights taken;
  Weights expected;
};

class Population {
 public:
  static constexpr int kAny = -1;

  Population(size_t types, std::span<const Trace> traces);

  // The weights that best explain everyone's choices. They sum to 1.
  const Weights& shares() const { return shares_; }
  // `weights`, each times how much more everyone takes its type in `location` and after the type
  // `previous`. Either may be kAny. A location that nobody was in after that type counts as kAny.
  Weights Lifted(Weights weights, int64_t location, int previous) const;

 private:
  Weights shares_;
  absl::flat_hash_map<std::pair<int64_t, int>, Tally> contexts_;
};

}  // namespace playvane::prediction
