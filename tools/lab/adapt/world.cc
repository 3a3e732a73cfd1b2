#include "tools/lab/adapt/world.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "tools/lab/adapt/draws.h"

namespace playvane::lab::adapt {
namespace {

constexpr size_t kLeastTypes = 6;
constexpr size_t kLikeItems = 4;
constexpr size_t kUnequalItems = 200;
constexpr int kLeastPeriod = 80;
constexpr double kMovingOn = 0.8;
// The share of an item's lost appeal that comes back in each scene.
constexpr double kRegained = 0.005;

int DrawInProportion(std::span<const double> weights, bots::Random& random) {
  double left = random.Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  int drawn = 0;
  for (int at = 0; at < std::ssize(weights) && left >= 0; ++at) {
    if (weights[at] > 0) drawn = at;
    left -= weights[at];
  }
  return drawn;
}

int Largest(const ByType& weights) {
  return static_cast<int>(std::ranges::max_element(weights) - weights.begin());
}

// Each liked type weighs 40% to 85% of the one before it, and the others share 10% to 30%.
ByType DrawTaste(const World& world, bots::Random& random) {
  ByType liked{};
  ByType unpicked = world.popularity;
  double weight = 1;
  for (size_t left = 2 + random.Below(3); left > 0; --left) {
    const int type = DrawInProportion(unpicked, random);
    unpicked[type] = 0;
    liked[type] = weight;
    weight *= random.Between(0.4, 0.85);
  }
  for (double& other : unpicked) other *= random.Between(0.2, 1);
  const double rest = random.Between(0.1, 0.3);
  const double all_liked = std::accumulate(liked.begin(), liked.end(), 0.0);
  const double all_others = std::accumulate(unpicked.begin(), unpicked.end(), 0.0);
  ByType taste{};
  for (size_t type = 0; type < world.types; ++type)
    taste[type] = (1 - rest) * liked[type] / all_liked + rest * unpicked[type] / all_others;
  return taste;
}

}  // namespace

World World::Draw(Stock stock, bots::Random random) {
  World world{.types = kLeastTypes + random.Below(kMostTypes - kLeastTypes + 1)};
  for (size_t type = 0; type < world.types; ++type)
    world.popularity[type] = std::exp(0.5 * DrawNormal(random));
  const bool alike = stock == Stock::kAlike;
  const double spread = alike ? 0 : random.Between(0.4, 0.8);
  for (size_t item = 0; item < (alike ? kLikeItems * world.types : kUnequalItems); ++item) {
    Parts parts = {{static_cast<int>(item % world.types)}};
    if (!alike && random.Below(2) == 0) {
      const size_t second = (item + 1 + random.Below(world.types - 1)) % world.types;
      parts[0].weight = random.Between(0.55, 0.85);
      parts.push_back({static_cast<int>(second), 1 - parts[0].weight});
    }
    world.items.push_back(parts);
    world.appeals.push_back(std::exp(spread * (DrawNormal(random) - spread / 2)));
  }
  if (stock == Stock::kTiring) world.tiring = random.Between(0.4, 0.8);
  return world;
}

Visitor::Visitor(const World& world, uint64_t seed)
    : world_(world),
      random_(seed),
      rule_(static_cast<Rule>(random_.Below(3))),
      bursts_(std::array{bots::Bursts::kNone, bots::Bursts::kNone, bots::Bursts::kGeometric,
                         bots::Bursts::kHeavyTailed}[random_.Below(4)]),
      idleness_(random_.Between(0.02, 0.2)),
      periods_{{0, DrawTaste(world, random_)}},
      appeals_(world.appeals) {
  std::vector<int> starts(random_.Below(4));
  const size_t slack = kScenes - kLeastPeriod * (starts.size() + 1);
  for (int& start : starts) start = static_cast<int>(random_.Below(slack));
  std::ranges::sort(starts);
  for (const int start : starts) {
    Period next{start + kLeastPeriod * static_cast<int>(periods_.size()), periods_.back().taste};
    while (Largest(next.taste) == Largest(periods_.back().taste))
      next.taste = DrawTaste(world, random_);
    periods_.push_back(next);
  }
}

int Visitor::favorite() const { return Largest(taste()); }

double Visitor::Gain(size_t item, const ByType& pulls) const {
  double gain = 0;
  for (const auto& [type, weight] : world_.items[item])
    gain += taste()[type] * std::max(weight * appeals_[item] - pulls[type], 0.0);
  return gain;
}

double Visitor::Cover(size_t item, ByType& pulls) const {
  const double gain = Gain(item, pulls);
  for (const auto& [type, weight] : world_.items[item])
    pulls[type] = std::max(pulls[type], weight * appeals_[item]);
  return gain;
}

double Visitor::WeightOf(const Shown& shown) const {
  ByType pulls{};
  double weight = 0;
  for (const size_t item : shown) weight += Cover(item, pulls);
  return weight;
}

// Exact, by branch and bound: an item adds no more to a slate than it weighs alone.
double Visitor::BestWeight() {
  if (best_weight_ > 0) return best_weight_;
  std::vector<std::pair<double, size_t>> alone(appeals_.size());
  for (size_t item = 0; item < alone.size(); ++item) alone[item] = {Gain(item, {}), item};
  std::ranges::sort(alone, std::greater());
  double& best = best_weight_;
  for (auto a = alone.begin(); a != alone.end() && 3 * a->first > best; ++a) {
    ByType one{};
    Cover(a->second, one);
    for (auto b = a + 1; b != alone.end() && a->first + 2 * b->first > best; ++b) {
      ByType two = one;
      const double pair = a->first + Cover(b->second, two);
      for (auto c = b + 1; c != alone.end() && pair + c->first > best; ++c)
        best = std::max(best, pair + Gain(c->second, two));
    }
  }
  return best;
}

int Visitor::ChooseType(const ByType& pulls) {
  if (last_type_ != kNeutral && pulls[last_type_] > 0 && bursts_ != bots::Bursts::kNone) {
    const double again =
        bursts_ == bots::Bursts::kGeometric ? 0.6 : std::pow(run_ / (run_ + 1.0), 1.5);
    if (random_.Uniform() < again) {
      ++run_;
      return last_type_;
    }
  }
  run_ = 1;
  if (random_.Uniform() < idleness_) return kNeutral;
  ByType weights{};
  if (rule_ == Rule::kRestless) {
    for (size_t type = 0; type < world_.types; ++type)
      weights[type] = taste()[type] * (pulls[type] > 0 ? pulls[type] : 1);
    const int wanted = DrawInProportion(weights, random_);
    if (pulls[wanted] > 0) return wanted;
    if (random_.Uniform() < kMovingOn) return kNeutral;
  }
  for (size_t type = 0; type < world_.types; ++type) {
    const double weight = taste()[type] * pulls[type];
    weights[type] = rule_ == Rule::kGreedy ? weight * weight * weight * weight : weight;
  }
  return DrawInProportion(weights, random_);
}

Taking Visitor::Act(const Shown& shown) {
  ByType pulls{};
  for (const size_t item : shown) Cover(item, pulls);
  Taking taking{last_type_ = ChooseType(pulls)};
  if (taking.type != kNeutral) {
    std::array<double, Shown().size()> weights{};
    for (size_t at = 0; at < shown.size(); ++at) {
      for (const auto& [type, weight] : world_.items[shown[at]])
        weights[at] += type == taking.type ? weight * appeals_[shown[at]] : 0;
    }
    taking.item = shown[DrawInProportion(weights, random_)];
    appeals_[taking.item] *= world_.tiring;
  }
  if (world_.tiring < 1) {
    for (size_t item = 0; item < appeals_.size(); ++item)
      appeals_[item] += kRegained * (world_.appeals[item] - appeals_[item]);
    best_weight_ = 0;
  }
  ++scene_;
  if (period_ + 1 < periods_.size() && scene_ == periods_[period_ + 1].start) {
    ++period_;
    best_weight_ = 0;
  }
  return taking;
}

}  // namespace playvane::lab::adapt
