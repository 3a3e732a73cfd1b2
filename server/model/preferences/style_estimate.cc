// What the style filter's state says about the player.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "server/model/preferences/style_filter.h"
#include "server/model/preferences/style_prior.h"

namespace playvane {
namespace {

// A change is evidence of a shift for this many choices.
constexpr float kRecentChoices = 100;
// A change of this total variation counts in full, and a smaller one in proportion.
constexpr float kFullChange = 0.25F;
// The odds of a recent shift as a recovery begins, at least.
constexpr float kSuspectedOdds = 3;
// Tastes that are drawn to find each type's chance of being the favourite.
constexpr int kDraws = 200;

// Standard normal numbers, near enough, made without a logarithm so that every system has the same.
const std::array<float, 4096>& Normals() {
  static const auto kNormals = [] {
    std::array<float, 4096> normals{};
    SplitMix random(1);
    for (float& normal : normals) {
      double sum = -6;
      for (int term = 0; term < 12; ++term) sum += random.Uniform();
      normal = static_cast<float>(sum);
    }
    return normals;
  }();
  return kNormals;
}

void Normalize(std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

int Largest(TypeSet types, const auto& share_of) {
  int best = kNeutral;
  for (const int type : Each(types)) {
    if (best == kNeutral || share_of(type) > share_of(best)) best = type;
  }
  return best;
}

}  // namespace

Floats8 StyleFilter::Recent() const {
  const float oldest = std::min(static_cast<float>(since_settled_), kRecentChoices + 1);
  return Min(Max(oldest - ages_, 0), 1);
}

void StyleFilter::Tastes(const Rules& rules, PerOption<Floats8>& tastes) const {
  const Profile& profile = *rules.profile;
  const auto types = static_cast<float>(std::popcount(active_));
  PerOption<Floats8> weights;
  const auto total_under = [&](const Profile::Style& style) {
    Floats8 total;
    ForEachOption([&](int type, int index) {
      const Option& option = options_[index];
      total += weights[index] = PriorOf(style, type, types).Mean(option.uses, option.exposure) *
                                (option.lift * LiftOf(profile.spread, type));
    });
    return total;
  };
  const Floats8 plain_total = total_under(profile.plain);
  Floats8 plain;
  tastes[0] = 0;
  for (const int type : Each(active_)) {
    const int index = IndexOf(type);
    const Option& option = options_[index];
    const Floats8 gain = FavoritePrior(profile).Mean(option.uses, option.exposure) *
                             (option.lift * LiftOf(profile.spread, type)) -
                         weights[index];
    const Floats8 unit = option.favored / (plain_total + gain);
    plain += unit;
    tastes[index] = unit * gain;
  }
  const auto add = [&](Floats8 unit) {
    ForEachOption([&](int /*type*/, int index) { tastes[index] += unit * weights[index]; });
  };
  add(plain);
  for (size_t style = 0; style < styles_.size(); ++style)
    add(styles_[style] / total_under(profile.styles[style]));
}

void StyleFilter::FollowTaste(const Rules& rules, float rate) {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  ForEachOption([&](int /*type*/, int index) {
    options_[index].usual += rate * (tastes[index].Sum() - options_[index].usual);
  });
}

template <typename Value>
Floats8 StyleFilter::Distance(const PerOption<Floats8>& tastes, Value Option::*from) const {
  Floats8 now = 1e-30F;
  Floats8 then = 1e-30F;
  for (const int type : Each(active_)) {
    now += tastes[IndexOf(type)];
    then += options_[IndexOf(type)].*from;
  }
  const Floats8 scale = now / then;
  Floats8 gained;
  for (const int type : Each(active_))
    gained += Max(tastes[IndexOf(type)] - options_[IndexOf(type)].*from * scale, 0);
  const Floats8 all = now + tastes[0];
  const Floats8 idler = tastes[0] - all * options_[0].*from;
  return Max(gained * all / now, Max(idler, 0 - idler));
}

float StyleFilter::RecentChange(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  return (Min(Distance(tastes, &Option::before) * (1 / kFullChange), Spans()) * Recent()).Sum();
}

float StyleFilter::Odds(const Rules& rules) const { return OddsOfChance(RecentChange(rules)); }

bool StyleFilter::Alarming(const Rules& rules) const {
  const float threshold = rules.detector.alarm_odds;
  return OddsOfChance((Spans() * Recent()).Sum()) >= threshold && Odds(rules) >= threshold;
}

void StyleFilter::Suspect() {
  since_settled_ = std::max(since_settled_, static_cast<uint32_t>(ages_[by_age_.back()]) + 1);
  const Floats8 recent = Recent();
  const Floats8 spans = Spans() * recent;
  const float rest = (Spans() * (1 - recent)).Sum();
  ForEachOption([&](int /*type*/, int index) {
    options_[index].usual = (options_[index].before * spans).Sum() / spans.Sum();
  });
  ScaleSpans(1 - recent + recent * std::max(kSuspectedOdds * rest / spans.Sum(), 1.0F));
  ScaleSpans(1 / Spans().Sum());
  suspected_ = true;
}

float StyleFilter::Change(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  for (Floats8& taste : std::span(tastes).first(options_.size())) taste = taste.Sum();
  return Distance(tastes, &Option::usual)[0];
}

void StyleFilter::Settle(const Rules& rules) {
  FollowTaste(rules, 1);
  since_settled_ = 0;
  suspected_ = false;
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

std::vector<double> StyleFilter::Shares(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  std::vector<double> shares = TypeShares(tastes, Spans());
  const double strength = rules.profile->taste_strength;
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

struct StyleFilter::Draws {
  Chances favorite{};
  // Means of each type's share, and of its square.
  Chances share{};
  Chances square{};
};

StyleFilter::Draws StyleFilter::Draw(const Rules& rules) const {
  const Profile& profile = *rules.profile;
  const auto types = static_cast<float>(std::popcount(active_));
  const auto& normals = Normals();
  Draws draws;
  size_t next = 0;
  // Each span and style gets its share of the draws, to the nearest one.
  float due = 0.5F;
  const auto draw = [&](Floats8 belief, const Profile::Style& style, int favorite) {
    for (int lane = 0; lane < Floats8::kCount; ++lane) {
      due += (belief[lane] > 0 ? std::min(belief[lane], 1.0F) : 0) * kDraws;
      if (due < 1) continue;
      // The cube root of a gamma variable is nearly normal (Wilson and Hilferty, 1931).
      Chances mean;
      Chances spread;
      for (const int type : Each(active_)) {
        const Option& option = options_[IndexOf(type)];
        const GammaPrior prior =
            type == favorite ? FavoritePrior(profile) : PriorOf(style, type, types);
        const float shape = prior.shape + option.uses[lane];
        mean[type] = shape / (prior.rate + option.exposure[lane]) * option.lift *
                     LiftOf(profile.spread, type);
        spread[type] = 1 / (3 * std::sqrt(shape));
      }
      for (; due >= 1; --due) {
        Chances weights;
        float total = 1e-30F;
        for (const int type : Each(active_)) {
          const float root =
              std::max(1 + spread[type] * (normals[next++ % normals.size()] - spread[type]), 0.01F);
          total += weights[type] = mean[type] * root * root * root;
        }
        draws.favorite[Largest(active_, [&](int type) { return weights[type]; })] += 1.0F / kDraws;
        for (const int type : Each(active_)) {
          const float share = weights[type] / total;
          draws.share[type] += share / kDraws;
          draws.square[type] += share * share / kDraws;
        }
      }
    }
  };
  for (size_t style = 0; style < styles_.size(); ++style)
    draw(styles_[style], profile.styles[style], kNeutral);
  for (const int type : Each(active_)) draw(options_[IndexOf(type)].favored, profile.plain, type);
  return draws;
}

StyleFilter::Chances StyleFilter::FavoriteChances(const Rules& rules) const {
  return Draw(rules).favorite;
}

Estimate StyleFilter::Preferences(const Rules& rules) const {
  Estimate estimate{.shares = Shares(rules), .deviations = std::vector<double>(slots())};
  std::vector<double>& shares = estimate.shares;
  const Draws draws = Draw(rules);
  for (const int type : Each(active_))
    estimate.deviations[type] =
        std::sqrt(std::max(draws.square[type] - draws.share[type] * draws.share[type], 0.0F));
  estimate.favorite = Largest(active_ & ever_taken_, [&](int type) { return shares[type]; });
  if (estimate.favorite == kNeutral) return estimate;

  estimate.confidence = std::min(draws.favorite[estimate.favorite], 1.0F);
  // A type that was never taken may be suspected, but is not served above one that was.
  for (const int rival : Each(active_ & ~ever_taken_))
    shares[rival] = std::min(shares[rival], shares[estimate.favorite] / 1.001);
  Normalize(shares);
  return estimate;
}

ShiftEvidence StyleFilter::Evidence(const Rules& rules) const {
  const Floats8 recent = Spans() * Recent() + 1e-30F;
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  ShiftEvidence evidence{
      .log_odds = std::log(Odds(rules)),
      .threshold = std::log(rules.detector.alarm_odds),
      .age = static_cast<uint32_t>(std::lround((recent * ages_).Sum() / recent.Sum())),
      .after = TypeShares(tastes, recent)};
  ForEachOption([&](int /*type*/, int index) { tastes[index] = options_[index].before; });
  evidence.before = TypeShares(tastes, recent);
  return evidence;
}

}  // namespace playvane
