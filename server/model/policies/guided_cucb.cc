#include "server/model/policies/guided_cucb.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "base/random.h"

namespace playvane {
namespace {

// CUCB's bonus suits rewards about which nothing is known. Here the means already allow for doubt.
constexpr double kBonusScale = 0.2;
// A type is in question while it holds this share of the doubt about the likeliest one.
constexpr double kInQuestion = 0.7;

ArmView GuidedArm(const Bandit& bandit, const Opening& opening, int type) {
  const uint32_t pulls = bandit.arms[type].pulls;
  return {.type = type,
          .mean = opening.chances[type],
          .bonus = kBonusScale * std::sqrt(1.5 * std::log(bandit.rounds + 2) / (pulls + 1)),
          .pulls = pulls,
          .free = Has(opening.available, type)};
}

}  // namespace

Plan GuidedCucb::Choose(const BanditRules& /*rules*/, const Bandit& bandit,
                        const Opening& opening) const {
  const TypeSet absent = opening.placeable & ~opening.available;
  const double doubt = std::max(1.0 - std::ranges::max(opening.chances), 0.01);
  // Types that have no distraction here hold their share of the doubt too.
  TypeSet unseen = 0;
  for (const int type : Each(~opening.available))
    unseen |= opening.chances[type] > 0 ? Only(type) : 0;
  const double least = kInQuestion * doubt / std::max(std::popcount(unseen), 1);
  SplitMix random(opening.seed);
  absl::InlinedVector<std::tuple<double, uint64_t, int>, 16> ranking;
  for (const int type : Each(absent)) {
    const ArmView arm = GuidedArm(bandit, opening, type);
    if (arm.mean < least && !Has(opening.untried, type)) continue;
    ranking.emplace_back(-(arm.mean + arm.bonus), random.Next(), type);
  }
  std::ranges::sort(ranking);
  ranking.resize(std::min<size_t>(ranking.size(), opening.slots));
  Plan plan{.free = opening.available};
  for (const auto& [index, tie, type] : ranking) plan.place.push_back(type);
  for (const int type : Each(unseen & ~absent))
    plan.lacking |= opening.chances[type] >= least ? Only(type) : 0;
  return plan;
}

std::vector<ArmView> GuidedCucb::Explain(const BanditRules& /*rules*/, const Bandit& bandit,
                                         const Opening& opening, TypeSet types) const {
  std::vector<ArmView> views;
  for (const int type : Each(types)) views.push_back(GuidedArm(bandit, opening, type));
  return views;
}

}  // namespace playvane
