#include "tools/lab/real/change_point.h"

#include <array>
#include <cmath>
#include <vector>

#include "tools/lab/detection/swap_stretches.h"

namespace playvane::lab::real {
namespace {

using prediction::Population;
using prediction::Tally;
using prediction::Weights;

constexpr size_t kFirstCheck = 20;
constexpr std::array<size_t, 6> kChangeAges = {4, 8, 16, 30, 44, 60};
constexpr size_t kLeastBeforeChange = 10;
// A type's Dirichlet prior is the floor, and its share of this many actions.
constexpr double kDirichletFloor = 0.1;
constexpr double kDirichletActions = 10;
// The shape and the rate of the prior on how much more a type is taken than expected.
constexpr double kGammaPrior = 2;

// log Γ(a + n) - log Γ(a), for each n up to `most`.
std::vector<double> LogRisingFactorials(double a, double most) {
  std::vector<double> logs = {0};
  for (int n = 0; n < most; ++n) logs.push_back(logs.back() + std::log(a + n));
  return logs;
}

}  // namespace

StretchAlarms WatchForChangePoint(const Population& population, bool with_context, double threshold,
                                  std::span<const Choice> stretch) {
  const Weights& shares = population.shares();
  std::vector<Tally> before = {Tally(shares.size())};  // Each action, and then the end.
  int previous = kNeutral;
  for (const Choice& choice : stretch) {
    before.push_back(before.back());
    before.back().Add(choice, population.Lifted(shares, choice.location, previous));
    previous = choice.type;
  }
  std::vector<std::vector<double>> rising;
  double priors = 0;
  for (size_t type = 0; type < shares.size(); ++type) {
    const double prior =
        with_context ? kGammaPrior : kDirichletFloor + kDirichletActions * shares[type];
    rising.push_back(LogRisingFactorials(prior, before.back().taken[type]));
    priors += prior;
  }
  const std::vector<double> rising_total =
      LogRisingFactorials(priors, static_cast<double>(stretch.size()));

  // The log marginal likelihood of some actions if nothing changed among them.
  const auto steady = [&](size_t begin, size_t end) {
    double sum = 0;
    size_t actions = 0;
    for (size_t type = 0; type < shares.size(); ++type) {
      const double taken = before[end].taken[type] - before[begin].taken[type];
      sum += rising[type][static_cast<size_t>(taken)];
      actions += static_cast<size_t>(taken);
      if (!with_context) continue;
      const double expected = before[end].expected[type] - before[begin].expected[type];
      sum += kGammaPrior * std::log(kGammaPrior) -
             (kGammaPrior + taken) * std::log(kGammaPrior + expected);
    }
    return with_context ? sum : sum - rising_total[actions];
  };

  StretchAlarms alarms;
  size_t since = 0;
  for (size_t now = kFirstCheck; now <= stretch.size() && !alarms.watched; now += 2) {
    double best = steady(since, now) + threshold;
    size_t change = since;
    for (const size_t age : kChangeAges) {
      if (since + kLeastBeforeChange + age > now) break;
      const double split = steady(since, now - age) + steady(now - age, now);
      if (split <= best) continue;
      best = split;
      change = now - age;
      alarms = {.anywhere = true, .watched = now > SwapStretch::kSwapAt};
    }
    since = change;
  }
  return alarms;
}

}  // namespace playvane::lab::real
