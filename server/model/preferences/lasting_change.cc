#include "server/model/preferences/lasting_change.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/random.h"

namespace playvane {
namespace {

// A change lasts if this many choices lie on each side of it.
constexpr double kLeastSide = 20;
// A history is cut into at most this many steps, between which a change may lie.
constexpr size_t kMostSteps = 120;
constexpr size_t kLeastStep = 5;
// Added to each type's share, so that a few rare actions are no great distance.
constexpr double kRareShare = 0.02;
// Bursts are measured on stretches of this many times the root of the history's length.
constexpr double kBurstSpan = 1.2;
// However regular a player is, their noise is taken to be this much of independent choices'.
constexpr double kLeastBurstiness = 0.5;
// The variance of the logarithm of burstiness that no amount of play removes.
constexpr double kBurstDoubt = 0.04;

// An attempt at something that was not on offer is a kind of choice of its own.
constexpr int kAttempt = kNeutral + 1;
bool Offered(const Choice& choice, int kind) {
  return kind >= kNeutral || !choice.offer.known || Has(choice.offer.types, kind);
}
int KindOf(const Choice& choice) { return Offered(choice, choice.type) ? choice.type : kAttempt; }

// A history, as running sums of what the player did less what a constant taste would have done.
class Surplus {
 public:
  Surplus(const Profile& profile, std::span<const Choice> trace);

  size_t steps() const { return ends_.size() - 1; }
  double choices(size_t from, size_t to) const {
    return static_cast<double>(ends_[to] - ends_[from]);
  }
  // How many types' worth of noise a distance has.
  double freedom() const { return freedom_; }
  // The squared distance between the mixes on the two sides of `cut`.
  double Distance(size_t from, size_t cut, size_t to) const {
    double sum = 0;
    for (size_t type = 0; type < types_; ++type) {
      const auto at = [&](size_t step) { return sums_[step * types_ + type]; };
      const double gap =
          (at(to) - at(cut)) / choices(cut, to) - (at(cut) - at(from)) / choices(from, cut);
      sum += gap * gap;
    }
    return sum;
  }
  // What independent choices would give, for each degree of freedom.
  double Noise(size_t from, size_t cut, size_t to) const {
    return 1 / choices(from, cut) + 1 / choices(cut, to);
  }

 private:
  size_t types_ = 0;
  double freedom_ = 0;
  std::vector<size_t> ends_;
  std::vector<double> sums_;  // By step and then type, each over the root of the type's share.
};

Surplus::Surplus(const Profile& profile, std::span<const Choice> trace) {
  std::array<double, kAttempt + 1> counts{};
  for (const Choice& choice : trace) ++counts.at(KindOf(choice));
  std::vector<int> used;
  for (int type = 0; type <= kAttempt; ++type) {
    if (counts.at(type) > 0) used.push_back(type);
  }
  types_ = used.size();
  const auto n = static_cast<double>(trace.size());
  const size_t steps = std::min(kMostSteps, trace.size() / kLeastStep);
  for (size_t step = 0; step <= steps; ++step) ends_.push_back(step * trace.size() / steps);

  // Iterative scaling finds the taste that gives the player's totals, and the last round's sums
  // stay.
  std::vector<double> taste(types_);
  for (size_t i = 0; i < types_; ++i) taste[i] = counts.at(used[i]);
  std::vector<double> weights(types_);
  const Profile::Lifts none;
  for (int round = 0; round < 4; ++round) {
    sums_.assign(types_, 0);
    std::vector<double> sum(types_);
    for (size_t at = 0, step = 1; at < trace.size(); ++at) {
      const Choice& choice = trace[at];
      const auto place = profile.at_location.find(choice.location);
      const Profile::Lifts& lifts = place != profile.at_location.end() ? place->second : none;
      for (size_t i = 0; i < types_; ++i) {
        weights[i] = Offered(choice, used[i]) ? taste[i] * LiftOf(lifts, used[i]) : 0;
      }
      const double total = std::reduce(weights.begin(), weights.end());
      for (size_t i = 0; i < types_; ++i)
        sum[i] += (used[i] == KindOf(choice) ? 1 : 0) - weights[i] / total;
      if (at + 1 != ends_[step]) continue;
      for (size_t i = 0; i < types_; ++i)
        sums_.push_back(sum[i] / std::sqrt(counts.at(used[i]) / n + kRareShare));
      ++step;
    }
    for (size_t i = 0; i < types_; ++i)
      taste[i] *= counts.at(used[i]) / (counts.at(used[i]) - sum[i]);
  }
  for (const int type : used)
    freedom_ +=
        counts.at(type) / n * (1 - counts.at(type) / n) / (counts.at(type) / n + kRareShare);
  freedom_ = std::max(freedom_, 1.0);
}

// How many times more a mix varies than independent choices would make it, with the number of
// comparisons that say so. They are of neighbouring stretches that lie on one side of `cut`.
std::pair<double, double> Burstiness(const Surplus& surplus, size_t cut) {
  const double n = surplus.choices(0, surplus.steps());
  const auto width = static_cast<size_t>(std::max(
      1.0, std::round(kBurstSpan * std::sqrt(n) / (n / static_cast<double>(surplus.steps())))));
  double sum = 0;
  double pairs = 0;
  for (size_t from = 0, to = 2 * width; to <= surplus.steps(); ++from, ++to) {
    if (from < cut && cut < to) continue;
    sum += surplus.Distance(from, from + width, to) / surplus.Noise(from, from + width, to);
    ++pairs;
  }
  return {pairs > 0 ? sum / pairs / surplus.freedom() : 1, pairs / static_cast<double>(width)};
}

// The logarithm of the hypergeometric function 0F1(; b; z), by Amos's bounds on the ratio of two
// Bessel functions, integrated.
double LogHypergeometric(double b, double z) {
  const double root = std::sqrt(b * b + 4 * z);
  return root - b - b * std::log((b + root) / (2 * b));
}

}  // namespace

ChangeEvidence WeighChange(const Profile& profile, std::span<const Choice> trace) {
  const Surplus surplus(profile, trace);
  const size_t steps = surplus.steps();

  std::vector<size_t> cuts;
  for (size_t cut = 1; cut < steps; ++cut) {
    if (std::min(surplus.choices(0, cut), surplus.choices(cut, steps)) >= kLeastSide)
      cuts.push_back(cut);
  }
  const auto score = [&](size_t cut) {
    return surplus.Distance(0, cut, steps) / surplus.Noise(0, cut, steps);
  };
  const size_t likeliest = std::ranges::max(cuts, {}, score);
  const auto [measured, comparisons] = Burstiness(surplus, likeliest);

  // A distance is a noncentral chi-square, whose scale is known only roughly. So both the place of
  // the change and that scale are summed over.
  const double freedom = surplus.freedom();
  const double doubt = std::sqrt(kBurstDoubt + 2 / (freedom * (comparisons + 1)));
  const double top = score(likeliest);
  std::array<std::vector<double>, kChangeSizes.size()> terms;
  double largest = -HUGE_VAL;
  for (const double deviate : {-1.0, 0.0, 1.0, 2.0, 3.0}) {
    const double scale = std::max(measured, kLeastBurstiness) * std::exp(deviate * doubt);
    const double base = -deviate * deviate / 2 - top / scale / 2 - freedom / 2 * std::log(scale);
    for (const size_t cut : cuts) {
      const double seen = score(cut) / scale;
      for (size_t size = 0; size < terms.size(); ++size) {
        const double shift =
            kChangeSizes.at(size) * kChangeSizes.at(size) / surplus.Noise(0, cut, steps) / scale;
        const double term = base - shift / 2 + LogHypergeometric(freedom / 2, shift * seen / 4);
        terms.at(size).push_back(term);
        largest = std::max(largest, term);
      }
    }
  }
  ChangeEvidence evidence{};
  for (size_t size = 0; size < terms.size(); ++size) {
    for (const double term : terms.at(size)) evidence.at(size) += std::exp(term - largest);
  }
  const double most = std::ranges::max(evidence);
  for (double& likelihood : evidence) likelihood /= most;
  return evidence;
}

// A Metropolis walk over how common each size is. At each step it draws who changed.
Bounds ShareChanged(std::span<const ChangeEvidence> sample, size_t players) {
  constexpr int kSettling = 100;
  constexpr int kDraws = 1000;
  // A Dirichlet prior, under which little change is likelier than much.
  const auto prior = [](size_t size) { return size < kFirstRealChange ? 0.5 : 0.25; };
  SplitMix random(1);
  ChangeEvidence weights;
  for (size_t size = 0; size < weights.size(); ++size) weights.at(size) = prior(size);
  std::vector<double> likelihoods(sample.size());
  std::vector<double> shares;
  const auto n = static_cast<double>(sample.size());
  for (int draw = -kSettling; draw < kDraws; ++draw) {
    for (size_t i = 0; i < sample.size(); ++i)
      likelihoods[i] = std::inner_product(weights.begin(), weights.end(), sample[i].begin(), 0.0);
    for (int turn = 0; turn < 3 * static_cast<int>(weights.size()); ++turn) {
      const size_t size = turn % weights.size();
      // Long, middling and short steps in turn, since the posterior may be of any width.
      const double step = (2 * random.Uniform() - 1) * std::pow(0.2, turn / weights.size()) * 5;
      const double added = weights.at(size) * std::expm1(step);
      double gain = prior(size) * step - added -
                    n * std::log1p(added / std::reduce(weights.begin(), weights.end()));
      // A factor is within e^5 of 1, so 64 of them cannot overflow and need only one logarithm.
      for (size_t from = 0; from < sample.size(); from += 64) {
        double product = 1;
        for (size_t i = from; i < std::min(from + 64, sample.size()); ++i)
          product *= 1 + added * sample[i].at(size) / likelihoods[i];
        gain += std::log(product);
      }
      if (!(std::log(random.Uniform()) < gain)) continue;
      weights.at(size) += added;
      for (size_t i = 0; i < sample.size(); ++i) likelihoods[i] += added * sample[i].at(size);
    }
    if (draw < 0) continue;
    const auto real = weights.begin() + kFirstRealChange;
    double changed = (static_cast<double>(players) - n) * std::reduce(real, weights.end()) /
                     std::reduce(weights.begin(), weights.end());
    for (size_t i = 0; i < sample.size(); ++i) {
      const double likelihood =
          std::inner_product(real, weights.end(), sample[i].begin() + kFirstRealChange, 0.0);
      changed += random.Uniform() * likelihoods[i] < likelihood ? 1 : 0;
    }
    shares.push_back(changed / static_cast<double>(players));
  }
  std::ranges::sort(shares);
  return {shares[kDraws / 2], shares[kDraws / 40], shares[kDraws - 1 - kDraws / 40]};
}

}  // namespace playvane
