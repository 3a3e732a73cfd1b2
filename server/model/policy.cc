#include "server/model/policy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "server/model/random.h"

namespace playvane {
namespace {

// CUCB (Chen, Wang and Yuan, 2013) with replace-with-environment-action (Vinogradov 2024, 4.3.1).
class CucbReplace final : public Policy {
 public:
  Plan Choose(const BanditRules& rules, const Bandit& bandit,
              const Opening& opening) const override {
    SplitMix random(opening.seed);
    absl::InlinedVector<std::tuple<double, uint64_t, int>, 16> ranking;
    for (const int type : Each(opening.available | opening.placeable)) {
      const Arm& arm = bandit.arms[type];
      const double index =
          arm.pulls == 0 ? std::numeric_limits<double>::infinity()
                         : arm.mean() + std::sqrt(1.5 * std::log(bandit.rounds + 1) / arm.pulls);
      ranking.emplace_back(-index, random.Next(), type);
    }
    std::ranges::sort(ranking);
    ranking.resize(std::min<size_t>(ranking.size(), rules.per_scene));
    Plan plan;
    for (const auto& [index, tie, type] : ranking) {
      if (Has(opening.available, type)) {
        plan.free |= Only(type);
      } else if (plan.place.size() < opening.slots) {
        plan.place.push_back(type);
      }
    }
    return plan;
  }
};

}  // namespace

const Policy& PolicyOf(PolicyKind /*kind*/) {
  static const CucbReplace kCucbReplace;
  return kCucbReplace;
}

}  // namespace playvane
