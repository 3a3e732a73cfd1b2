#include "tools/lab/adapt/thompson.h"

#include <algorithm>
#include <utility>

#include "tools/lab/adapt/draws.h"

namespace playvane::lab::adapt {
namespace {

// A world's first items are one of each type, in order.
class Thompson final : public Ranker {
 public:
  Thompson(size_t types, const ThompsonSettings& settings, uint64_t seed)
      : types_(types), settings_(settings), random_(seed) {}

  Shown Rank() override {
    std::array<std::pair<double, size_t>, kMostTypes> draws{};
    for (size_t type = 0; type < types_; ++type) {
      // The odds of a beta draw, which rank as it does.
      const double takes = DrawGamma(settings_.prior_takes + takes_[type], random_);
      draws[type] = {takes / DrawGamma(settings_.prior_passes + passes_[type], random_), type};
    }
    std::ranges::partial_sort(draws, draws.begin() + Shown().size(), std::greater());
    return {draws[0].second, draws[1].second, draws[2].second};
  }

  void Observe(const Shown& shown, const Taking& taking) override {
    for (double& takes : takes_) takes *= settings_.discount;
    for (double& passes : passes_) passes *= settings_.discount;
    for (const size_t type : shown)
      (std::cmp_equal(type, taking.type) ? takes_ : passes_)[type] += settings_.evidence;
  }

 private:
  size_t types_;
  ThompsonSettings settings_;
  bots::Random random_;
  ByType takes_{};
  ByType passes_{};
};

}  // namespace

std::vector<ThompsonSettings> ThompsonGrid(bool sharpened) {
  std::vector<ThompsonSettings> grid;
  for (const double discount : {0.95, 0.975, 0.985, 0.993}) {
    for (const double passes : {1, 3, 8}) {
      // A small prior explores less, and so does more evidence.
      for (const double sharpness : {1, 3}) {
        grid.push_back(sharpened ? ThompsonSettings{discount, 1, passes, 6 * sharpness}
                                 : ThompsonSettings{discount, 1 / sharpness, passes / sharpness});
      }
    }
  }
  return grid;
}

std::unique_ptr<Ranker> NewThompson(size_t types, const ThompsonSettings& settings, uint64_t seed) {
  return std::make_unique<Thompson>(types, settings, seed);
}

}  // namespace playvane::lab::adapt
