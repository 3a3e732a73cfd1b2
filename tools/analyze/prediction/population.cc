#include "tools/analyze/prediction/population.h"

#include <numeric>

namespace playvane::prediction {
namespace {

constexpr int kShareRounds = 50;
// Made-up actions of each type, so that no weight or lift is zero.
constexpr double kSharePrior = 0.5;
constexpr double kLiftPrior = 2;

TypeSet Offered(const Choice& choice, size_t types) {
  return choice.offer.known ? choice.offer.types | Only(choice.type)
                            : ~TypeSet{0} >> (kMaxTypes - types);
}

double OfferedWeight(const Weights& weights, const Choice& choice) {
  double total = 0;
  for (const int type : Each(Offered(choice, weights.size()))) total += weights[type];
  return total;
}

}  // namespace

double Chance(const Weights& weights, const Choice& choice) {
  return weights[choice.type] > 0 ? weights[choice.type] / OfferedWeight(weights, choice) : 0;
}

void Tally::Add(const Choice& choice, const Weights& weights) {
  if (choice.type == kNeutral) return;
  ++taken[choice.type];
  const double scale = 1 / OfferedWeight(weights, choice);
  for (const int type : Each(Offered(choice, weights.size())))
    expected[type] += weights[type] * scale;
}

Population::Population(size_t types, std::span<const Trace> traces)
    : shares_(types, 1 / static_cast<double>(types)) {
  // Each round scales a weight by how much more its type was taken than expected.
  for (int round = 0; round < kShareRounds; ++round) {
    Tally tally(types);
    for (const Trace& trace : traces) {
      for (const Choice& choice : trace) tally.Add(choice, shares_);
    }
    for (size_t type = 0; type < types; ++type) {
      shares_[type] =
          (tally.taken[type] + kSharePrior) /
          (tally.expected[type] / shares_[type] + kSharePrior * static_cast<double>(types));
    }
    const double total = std::reduce(shares_.begin(), shares_.end());
    for (double& share : shares_) share /= total;
  }
  for (const Trace& trace : traces) {
    int previous = kNeutral;
    for (const Choice& choice : trace) {
      const auto add = [&](int64_t location, int after) {
        contexts_.try_emplace({location, after}, types, kLiftPrior)
            .first->second.Add(choice, shares_);
      };
      add(choice.location, kAny);
      add(kAny, previous);
      add(choice.location, previous);
      previous = choice.type;
    }
  }
}

Weights Population::Lifted(Weights weights, int64_t location, int previous) const {
  auto context = contexts_.find({location, previous});
  if (context == contexts_.end()) context = contexts_.find({kAny, previous});
  if (context == contexts_.end()) return weights;
  for (size_t type = 0; type < weights.size(); ++type) {
    weights[type] *= context->second.taken[type] / context->second.expected[type];
  }
  return weights;
}

}  // namespace playvane::prediction
