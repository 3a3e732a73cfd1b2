// What the style filter's state says about the player.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "server/model/preferences/style_filter.h"
#include "server/model/preferences/style_prior.h"

namespace playvane {
namespace {

// People fit no model exactly, so the log odds of a favourite are scaled by this to be served.
constexpr double kConfidenceScale = 0.8;
// A style that is less likely than this is left out of the doubts.
constexpr float kUnlikely = 5e-4F;

void Normalize(std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

// A small difference from the crowd is mostly noise.
void ShrinkToTypical(const Profile& profile, TypeSet types, std::vector<double>& shares) {
  if (profile.typical.empty()) return;
  double total = 0;
  for (const int type : Each(types)) total += LiftOf(profile.typical, type);
  const auto typical = [&](int type) { return LiftOf(profile.typical, type) / total; };
  double apart = 1e-9;
  for (const int type : Each(types)) apart += std::max(shares[type] - typical(type), 0.0);
  const double trust = 1 / (1 + profile.noise * profile.noise / (apart * apart));
  for (const int type : Each(types)) shares[type] += (1 - trust) * (typical(type) - shares[type]);
}

int Largest(TypeSet types, const auto& share_of) {
  int best = kNeutral;
  for (const int type : Each(types)) {
    if (best == kNeutral || share_of(type) > share_of(best)) best = type;
  }
  return best;
}

}  // namespace

PV_WIDE_LANES void StyleFilter::Tastes(const Rules& rules, PerOption<Floats8>& tastes) const {
  const Profile& profile = *rules.profile;
  const auto types = static_cast<float>(std::popcount(active_));
  PerOption<Floats8> weights;
  // Returns the sum of the types' weights.
  const auto weigh_options = [&](const Profile::Style& style) {
    weights[0] = PriorOf(style, kNeutral, types).Mean(options_[0].uses, options_[0].exposure);
    Floats8 total = 0;
    for (const int type : Each(active_)) {
      const Option& option = options_[IndexOf(type)];
      total += weights[IndexOf(type)] =
          PriorOf(style, type, types).Mean(option.uses, option.exposure) *
          (option.lift * LiftOf(profile.spread, type));
    }
    return total;
  };
  const auto add = [&](Floats8 unit) {
    for (const int type : Each(active_)) tastes[IndexOf(type)] += unit * weights[IndexOf(type)];
  };
  const Floats8 plain_total = weigh_options(profile.plain);
  Floats8 plain = 0;
  tastes[0] = 0;
  for (const int type : Each(active_)) {
    const int index = IndexOf(type);
    const Option& option = options_[index];
    const Floats8 gain = FavoritePrior(profile).Mean(option.uses, option.exposure) *
                             (option.lift * LiftOf(profile.spread, type)) -
                         weights[index];
    const Floats8 unit = option.favored * (1 - weights[0]) / (plain_total + gain);
    plain += unit;
    tastes[index] = unit * gain;
    tastes[0] += option.favored * weights[0];
  }
  add(plain);
  for (size_t style = 0; style < styles_.size(); ++style) {
    const Floats8 total = weigh_options(profile.styles[style]);
    add(styles_[style] * (1 - weights[0]) / total);
    tastes[0] += styles_[style] * weights[0];
  }
}

std::vector<double> StyleFilter::TypeShares(const PerOption<Floats8>& tastes, Floats8 spans) const {
  // A span in which the player hardly takes any type still says which they would take.
  Floats8 total = 1e-30F;
  for (const int type : Each(active_)) total += tastes[IndexOf(type)];
  const Floats8 unit = spans / total;
  std::vector<double> shares(slots());
  for (const int type : Each(active_)) shares[type] = (tastes[IndexOf(type)] * unit).Sum() + 1e-12;
  Normalize(shares);
  return shares;
}

PV_WIDE_LANES std::vector<double> StyleFilter::Shares(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  std::vector<double> shares = TypeShares(tastes, Spans());
  const Profile& profile = *rules.profile;
  ShrinkToTypical(profile, active_, shares);
  const double strength = profile.taste_strength;
  for (const int type : Each(active_)) {
    const Option& option = options_[IndexOf(type)];
    shares[type] =
        (option.recent_uses + strength * shares[type]) / (option.recent_exposure + strength);
  }
  Normalize(shares);
  return shares;
}

int StyleFilter::Favorite(const Rules& rules) const {
  const std::vector<double> shares = Shares(rules);
  return Largest(active_ & ever_taken_, [&](int type) { return shares[type]; });
}

int StyleFilter::UsualFavorite() const {
  return Largest(active_ & ever_taken_, [&](int type) { return options_[IndexOf(type)].usual; });
}

std::vector<float> StyleFilter::RoughShares() const {
  const Floats8 spans = Spans();
  std::vector<float> shares(slots());
  for (const int type : Each(active_)) {
    const Option& option = options_[IndexOf(type)];
    shares[type] =
        (spans * (option.uses + option.usual) / (option.exposure + 1)).Sum() * option.lift;
  }
  return shares;
}

template <typename Visit>
void StyleFilter::ForEachLikelyStyle(const Rules& rules, Visit visit) const {
  const Profile& profile = *rules.profile;
  const auto types = static_cast<float>(std::popcount(active_));
  std::array<GammaBelief, kMaxTypes> weights;
  const auto under = [&](Floats8 belief, const Profile::Style& style, int favorite) {
    if (belief.Sum() < kUnlikely) return;
    for (const int type : Each(active_)) {
      const Option& option = options_[IndexOf(type)];
      const GammaPrior prior =
          type == favorite ? FavoritePrior(profile) : PriorOf(style, type, types);
      weights[type] = {option.uses + prior.shape,
                       option.lift * LiftOf(profile.spread, type) / (option.exposure + prior.rate)};
    }
    visit(belief, weights);
  };
  for (size_t style = 0; style < styles_.size(); ++style)
    under(styles_[style], profile.styles[style], kNeutral);
  for (const int type : Each(active_)) under(options_[IndexOf(type)].favored, profile.plain, type);
}

// The root of a gamma variable is nearly normal, with a variance of a quarter of its scale. Each
// type's claim is the odds that it is really ahead of the one that seems to lead.
PV_WIDE_LANES StyleFilter::Chances StyleFilter::FavoriteChances(const Rules& rules) const {
  Chances chances{};
  std::array<Floats8, kMaxTypes> values;
  ForEachLikelyStyle(rules, [&](Floats8 belief, const auto& weights) {
    Floats8 top = 0;
    Floats8 top_scale = 0;
    for (const int type : Each(active_)) {
      const Floats8 root = values[type] = Sqrt(weights[type].mean());
      top_scale = IfGreater(root, top, weights[type].scale, top_scale);
      top = Max(root, top);
    }
    Floats8 total = 0;
    for (const int type : Each(active_)) {
      const Floats8 gap = top - values[type];
      const Floats8 z2 = Min(4 * gap * gap / (top_scale + weights[type].scale), 100);
      // Near the normal distribution's odds of lying that many deviations above its mean.
      total += values[type] = 1 / (1 + z2 * (3 + z2 * (1.6F + z2 * z2 * 0.08F)));
    }
    for (const int type : Each(active_)) chances[type] += (values[type] * belief / total).Sum();
  });
  return chances;
}

// Within a style, by the delta method.
PV_WIDE_LANES std::vector<double> StyleFilter::Deviations(const Rules& rules) const {
  std::vector<double> means(slots());
  std::vector<double> deviations(slots());
  double covered = 0;
  ForEachLikelyStyle(rules, [&](Floats8 belief, const auto& weights) {
    Floats8 total = 0;
    Floats8 variance = 0;
    for (const int type : Each(active_)) {
      total += weights[type].mean();
      variance += weights[type].variance();
    }
    for (const int type : Each(active_)) {
      const Floats8 share = weights[type].mean() / total;
      const Floats8 within =
          (weights[type].variance() * (1 - 2 * share) + share * share * variance) / (total * total);
      means[type] += (belief * share).Sum();
      deviations[type] += (belief * Min(share * share + within, share)).Sum();
    }
    covered += belief.Sum();
  });
  for (const int type : Each(active_))
    deviations[type] =
        std::sqrt(std::max(deviations[type] * covered - means[type] * means[type], 0.0));
  return deviations;
}

// The shares do not lean towards the latest actions, since a burst is not a taste. The type just
// taken has no doubt: taking it again may be habit, so showing it again would teach little.
PV_WIDE_LANES Leaning StyleFilter::Leanings(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  Leaning leaning{TypeShares(tastes, Spans()), Deviations(rules)};
  for (const int type : Each(active_)) {
    // The filter is too sure of a type that it has not lately seen on offer, so that doubt doubles.
    constexpr float kHalfwayExposure = 2;
    const float absence =
        kHalfwayExposure / (kHalfwayExposure + options_[IndexOf(type)].recent_exposure);
    leaning.deviations[type] *= habit_.Continues(type) ? 0 : 1 + absence;
  }
  return leaning;
}

Estimate StyleFilter::Preferences(const Rules& rules) const {
  Estimate estimate{.shares = Shares(rules), .deviations = Deviations(rules)};
  std::vector<double>& shares = estimate.shares;

  estimate.favorite = Largest(active_ & ever_taken_, [&](int type) { return shares[type]; });
  if (estimate.favorite == kNeutral) return estimate;

  const double chance = std::clamp<double>(FavoriteChances(rules)[estimate.favorite], 1e-9, 1);
  estimate.confidence =
      std::min(chance, 1 / (1 + std::pow((1 - chance) / chance, kConfidenceScale)));
  // A type that was never taken may be suspected, but is not served above one that was.
  for (const int rival : Each(active_ & ~ever_taken_))
    shares[rival] = std::min(shares[rival], shares[estimate.favorite] / 1.001);
  Normalize(shares);
  return estimate;
}

}  // namespace playvane
