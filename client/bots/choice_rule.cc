#include "client/bots/choice_rule.h"

#include <algorithm>

namespace playvane::bots {
namespace {

// Calls `add` with each way in which a type can come about, and the chance of that way.
template <typename Add>
void ForEachWay(const ChoiceRule& rule, const Preferences& preferences, const Add& add) {
  const auto weight = [&](const ChoiceRule::Offered& one) {
    return preferences[one.type] + one.bonus;
  };
  const double picks = (1 - rule.repeat_chance) * (1 - rule.wander_chance);
  double falls_back = 0;
  if (rule.reading == Reading::kSampling) {
    double present = 0;
    double bonuses = 0;
    for (const ChoiceRule::Offered& one : rule.offered) {
      present += weight(one);
      bonuses += one.bonus;
    }
    const double scale = picks / (rule.picks_absent ? 1 + bonuses : present);
    for (const ChoiceRule::Offered& one : rule.offered) add(one.type, scale * weight(one));
    falls_back = std::max(0.0, picks - scale * present);
  } else {
    double most = 0;
    for (const ChoiceRule::Offered& one : rule.offered) most = std::max(most, weight(one));
    double absent_ties = 0;
    if (rule.picks_absent) {
      // An offered type has a bonus, so only an absent one can reach `most` by its preference.
      most = std::max(most, std::ranges::max(preferences));
      absent_ties = static_cast<double>(std::ranges::count(preferences, most));
    }
    const double share =
        picks / (absent_ties + static_cast<double>(std::ranges::count(rule.offered, most, weight)));
    for (const ChoiceRule::Offered& one : rule.offered) {
      if (weight(one) == most) add(one.type, share);
    }
    falls_back = absent_ties * share;
  }
  add(rule.repeated_type, rule.repeat_chance);
  add(kMove, (1 - rule.repeat_chance) * rule.wander_chance + falls_back / 2);
  add(rule.goal_type, falls_back / 2);
}

}  // namespace

ChoiceRule ChoiceRule::Plain(const Playthrough& play) {
  ChoiceRule rule{.goal_type = play.NextGoal().value_or(Action()).type};
  rule.offered.reserve(play.uses().size());
  for (const Action& use : play.uses()) {
    if (std::ranges::count(rule.offered, use.type, &Offered::type) == 0) {
      rule.offered.push_back({.type = use.type});
    }
  }
  return rule;
}

double ChoiceRule::Chance(const Preferences& preferences, int type) const {
  double sum = 0;
  ForEachWay(*this, preferences, [&](int way, double chance) { sum += way == type ? chance : 0; });
  return sum;
}

void ChoiceRule::AddChances(const Preferences& preferences, double weight,
                            std::span<double> sums) const {
  ForEachWay(*this, preferences,
             [&](int type, double chance) { sums[type - kMove] += weight * chance; });
}

}  // namespace playvane::bots
