#include "tools/lab/recovery/oracle.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace playvane::lab {
namespace {

// A distraction is worth the nats about the favourite that it adds to the next choice, times the
// chance that the likeliest favourite is wrong. At this price the oracle places nearly a quarter as
// many as the published loop.
constexpr double kPrice = 0.0022;

}  // namespace

Oracle::Oracle(bots::Bot& bot, bots::Sharpness sharpness, size_t per_scene, uint64_t seed)
    : bot_(bot),
      per_scene_(per_scene),
      belief_(bot.play().world(), sharpness, seed),
      distractions_(bot.play().world().types().size()),
      times_placed_(distractions_.size()) {
  const bots::World& world = bot.play().world();
  for (const int object : world.distractions()) {
    distractions_[world.objects()[object].type].push_back(object);
  }
}

size_t Oracle::BeginScene() {
  const std::vector<double> chances = belief_.ComingFavorites();
  const double doubt = 1 - std::ranges::max(chances);
  std::vector<int> candidates;
  double entropy = 0;
  for (int type = 0; type < std::ssize(chances); ++type) {
    if (chances[type] == 0) continue;
    entropy -= chances[type] * std::log(chances[type]);
    if ((bot_.play().available() >> type & 1) == 0 && !distractions_[type].empty()) {
      candidates.push_back(type);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](int type) { return chances[type]; });
  candidates.resize(std::min(candidates.size(), per_scene_));

  // No choice can tell more than is unknown, which settles most scenes at no cost.
  const bool may_pay = !candidates.empty() && doubt * entropy > kPrice;
  const std::vector<int> types = may_pay ? BestSubset(candidates, doubt) : std::vector<int>();
  Place(types);
  for (const int type : types) ++times_placed_[type];
  return types.size();
}

bots::Action Oracle::Play(const bots::Preferences& preferences) {
  bots::ChoiceRule rule = bot_.Rule().value();
  const bots::Action action = bot_.Step(preferences);
  belief_.Observe(std::move(rule), action.type);
  return action;
}

std::vector<int> Oracle::BestSubset(const std::vector<int>& candidates, double doubt) {
  std::vector<int> best;
  double most = 0;
  for (size_t subset = 0; subset < size_t{1} << candidates.size(); ++subset) {
    std::vector<int> types;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if ((subset >> i & 1) != 0) types.push_back(candidates[i]);
    }
    Place(types);
    const double gain = doubt * belief_.Information(bot_.Rule().value()) -
                        kPrice * static_cast<double>(types.size());
    if (gain > most) {
      most = gain;
      best = std::move(types);
    }
  }
  return best;
}

void Oracle::Place(const std::vector<int>& types) {
  bot_.play().RemoveDistractions();
  for (const int type : types) {
    bot_.play().Place(distractions_[type][times_placed_[type] % distractions_[type].size()]);
  }
}

}  // namespace playvane::lab
