#include "server/model/preferences/style_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <vector>

#include "server/model/preferences/style_filter.h"

namespace playvane {
namespace {

// With the broad one, eight.
constexpr size_t kMostClusters = 7;
constexpr size_t kTastesPerCluster = 6;
constexpr int kClusterPasses = 12;
// What the search reads at each try. Fewer, in a game with many types.
constexpr size_t kSearchChoices = 20'000;
constexpr size_t kSearchChoicesPerPlayer = 500;
constexpr int kSearchRounds = 3;
// The share of the style that knows only the popularity, for players who are like nobody seen.
constexpr float kBroadShare = 0.05F;
constexpr float kBroadStrength = 1;
constexpr float kBroadIdleChoices = 2;
// A setting leaves the blank profile's by a factor of e only for this much log likelihood.
constexpr float kCaution = 1;
// The shares are judged as a forecast of so many choices, once in so many.
constexpr size_t kForecastChoices = 20;
constexpr size_t kForecastPeriod = 10;

struct Cluster {
  Taste mean;
  float share = 0;
};

// The squared Hellinger distance, but for a factor.
float Distance(const Rules& rules, const Taste& a, const Taste& b) {
  const auto types = static_cast<float>(std::popcount(rules.active));
  float overlap = 0;
  for (const int type : Each(rules.active))
    overlap += std::sqrt(a.weights[type] * b.weights[type]) / types;
  return std::max(1 - overlap * std::sqrt((1 - a.idleness) * (1 - b.idleness)) -
                      std::sqrt(a.idleness * b.idleness),
                  0.0F);
}

// By k-means++ (Arthur and Vassilvitskii, 2007). Commonest first.
std::vector<Cluster> Clusters(const Rules& rules, const std::vector<const Taste*>& tastes,
                              size_t most) {
  std::vector<Cluster> clusters;
  const auto nearest = [&](const Taste& taste) {
    return std::ranges::min_element(
        clusters, {}, [&](const Cluster& cluster) { return Distance(rules, cluster.mean, taste); });
  };
  SplitMix random(tastes.size());
  for (const size_t count = std::clamp<size_t>(tastes.size() / kTastesPerCluster, 1, most);
       clusters.size() < count;) {
    std::vector<double> ends;
    for (const Taste* taste : tastes)
      ends.push_back((ends.empty() ? 0 : ends.back()) +
                     (clusters.empty() ? 1 : Distance(rules, nearest(*taste)->mean, *taste)));
    clusters.push_back(
        {*tastes[std::ranges::lower_bound(ends, random.Uniform() * ends.back()) - ends.begin()]});
  }
  for (int pass = 0; pass < kClusterPasses; ++pass) {
    std::vector<Cluster> sums(clusters.size(), {{Profile::Lifts(rules.slots)}});
    for (const Taste* taste : tastes) {
      Cluster& sum = sums[nearest(*taste) - clusters.begin()];
      const float rate = 1 / ++sum.share;
      for (int type = 0; type < rules.slots; ++type)
        sum.mean.weights[type] += rate * (taste->weights[type] - sum.mean.weights[type]);
      sum.mean.idleness += rate * (taste->idleness - sum.mean.idleness);
    }
    std::erase_if(sums, [](const Cluster& sum) { return sum.share == 0; });
    clusters = std::move(sums);
  }
  for (Cluster& cluster : clusters) cluster.share /= static_cast<float>(tastes.size());
  std::ranges::stable_sort(clusters, std::greater(), &Cluster::share);
  return clusters;
}

// The weights that best predict everyone's actions from their offers (Hunter, 2004).
Profile::Lifts TypicalWeights(const Rules& rules, std::span<const PlayerPlay> players) {
  constexpr int kPasses = 20;
  std::map<TypeSet, double> offers;
  std::vector<double> taken(rules.slots, 0.5);
  for (const PlayerPlay& player : players) {
    for (const Choice& choice : player.choices) {
      if (!Has(rules.active, choice.type) || choice.offer.placed != 0) continue;
      ++offers[choice.Among(rules.active)];
      ++taken[choice.type];
    }
  }
  Profile::Lifts weights(rules.slots, 1);
  for (int pass = 0; pass < kPasses; ++pass) {
    std::vector<double> exposure(rules.slots, 0.5);
    for (const auto& [offered, times] : offers) {
      double total = 0;
      for (const int type : Each(offered)) total += weights[type];
      for (const int type : Each(offered)) exposure[type] += times / total;
    }
    for (const int type : Each(rules.active))
      weights[type] = static_cast<float>(std::clamp(taken[type] / exposure[type], 1e-3, 1e3));
  }
  return weights;
}

// What is searched for. Each is positive, and is moved by factors.
enum Setting : uint8_t {
  kFavoredOdds,
  kClusterStrength,
  kContrast,
  kShiftChance,
  kForgetting,
  kFavoriteOdds,
  kRestStrength,
  kNeutralStrength,
  kFavoriteStrength,
  kSlipChance,
  kIdleness,
  kRestlessOdds,
  kCuriosity,
  kNoise,
  kTasteStrength,
  kRecentForgetting,
  kSettings
};
using Settings = std::array<float, kSettings>;
struct Range {
  float least;
  float most;
};
// Play in which nobody shifted or slipped says little about those, so they have floors.
constexpr std::array<Range, kSettings> kRanges = {{
    {0.02F, 30},      // kFavoredOdds
    {0.5F, 1000},     // kClusterStrength
    {0.05F, 1},       // kContrast
    {0.001F, 0.02F},  // kShiftChance
    {1e-4F, 0.2F},    // kForgetting
    {0.2F, 200},      // kFavoriteOdds
    {0.1F, 100},      // kRestStrength
    {1, 300},         // kNeutralStrength
    {1, 100},         // kFavoriteStrength
    {0.002F, 0.2F},   // kSlipChance
    {0.02F, 5},       // kIdleness
    {0.02F, 50},      // kRestlessOdds
    {0.1F, 10},       // kCuriosity
    {0.01F, 0.3F},    // kNoise
    {1, 1000},        // kTasteStrength
    {0.004F, 0.5F},   // kRecentForgetting
}};

Settings BlankSettings() {
  const Profile blank;
  return {1,
          10,
          1,
          blank.shift_chance,
          1 - blank.memory,
          blank.favorite_share / blank.plain.weight(0),
          blank.plain.strengths[0],
          8,
          blank.favorite_strength,
          blank.slip_chance,
          1,
          1,
          blank.curiosity,
          blank.noise,
          blank.taste_strength,
          1 - blank.recent_memory};
}

// Both of the clusterings of some players.
struct Clustering {
  Clustering(const Rules& rules, const std::vector<const Taste*>& tastes)
      : everyone(Clusters(rules, tastes, 1).front().mean),
        clusters(Clusters(rules, tastes, kMostClusters)) {}
  Taste everyone;
  std::vector<Cluster> clusters;
};

void Apply(const Rules& rules, const Clustering& found, const Settings& settings,
           Profile& profile) {
  const auto style_of = [&](float share, const Taste& taste, float scale, float strength,
                            float idleness, bool even) {
    constexpr float kLeastWeight = 1e-3F;
    const float idle = std::clamp(taste.idleness * idleness, kLeastWeight, 0.9F);
    Profile::Style style(share, scale, strength, idle,
                         idle * (even ? kBroadIdleChoices : settings[kNeutralStrength]));
    for (const int type : Each(rules.active)) {
      const float weight = std::max(taste.weights[type], kLeastWeight);
      style.Set(type, std::max(weight * scale, kLeastWeight), strength * std::sqrt(weight));
    }
    return style;
  };
  const float favored = (1 - kBroadShare) * settings[kFavoredOdds] / (1 + settings[kFavoredOdds]);
  profile.favorite_share = settings[kFavoriteOdds] / (1 + settings[kFavoriteOdds]);
  profile.plain = style_of(favored, found.everyone, 1 - profile.favorite_share,
                           settings[kRestStrength], settings[kIdleness], false);
  profile.styles.clear();
  for (const Cluster& cluster : found.clusters) {
    // Some of what sets a cluster apart is the noise in its few tastes.
    Taste mean = cluster.mean;
    for (const int type : Each(rules.active))
      mean.weights[type] =
          std::lerp(found.everyone.weights[type], mean.weights[type], settings[kContrast]);
    profile.styles.push_back(style_of((1 - kBroadShare - favored) * cluster.share, mean, 1,
                                      settings[kClusterStrength], 1, false));
  }
  profile.styles.push_back(style_of(kBroadShare, found.everyone, 1, kBroadStrength, 1, true));
  profile.favorite_strength = settings[kFavoriteStrength];
  profile.shift_chance = settings[kShiftChance];
  profile.slip_chance = settings[kSlipChance];
  profile.restless_share = settings[kRestlessOdds] / (1 + settings[kRestlessOdds]);
  profile.curiosity = settings[kCuriosity];
  profile.memory = 1 - settings[kForgetting];
  profile.noise = settings[kNoise];
  profile.taste_strength = settings[kTasteStrength];
  profile.recent_memory = 1 - settings[kRecentForgetting];
}

// How well a profile predicts some play.
struct Score {
  // Adds the forecast that `shares` make of the choices `ahead`.
  void Forecast(const Rules& rules, const std::vector<double>& shares, Stretch ahead) {
    double likelihood = 1;
    const double weight = static_cast<double>(kForecastPeriod) / kForecastChoices;
    for (const Choice& choice : ahead) {
      // A distraction is gone once it is used, which says nothing of its type.
      if (!Has(rules.active, choice.type) || choice.offer.placed != 0) continue;
      const TypeSet offered = choice.Among(rules.active);
      double total = 0;
      for (const int type : Each(offered)) total += shares[type];

      likelihood *= shares[choice.type] / total;
    }
    log_likelihood += weight * std::log(likelihood);
  }

  void Add(const Rules& rules, Stretch play) {
    StyleFilter filter;
    filter.SetRules(rules, 0);
    for (size_t at = 0; at < play.size(); ++at) {
      if (at % kForecastPeriod == 0 && at > 0)
        Forecast(rules, filter.Shares(rules),
                 play.subspan(at, std::min(kForecastChoices, play.size() - at)));
      log_likelihood += std::log(filter.Observe(rules, play[at]));
    }
  }

  // Of each choice, once as the next one and once as one of the next few.
  double log_likelihood = 0;
};

}  // namespace

void FitStyles(const Rules& rules, std::span<const PlayerPlay> players, Profile& profile) {
  std::vector<const Taste*> all;
  std::array<std::vector<const Taste*>, 2> tastes;
  std::array<std::vector<Stretch>, 2> play;
  size_t left = kSearchChoices * 8 / std::max<size_t>(std::popcount(rules.active), 8);
  const size_t each = std::max<size_t>(kSearchChoicesPerPlayer, left / players.size());
  for (size_t i = 0; i < players.size(); ++i) {
    for (const Taste& taste : players[i].tastes)
      all.push_back(tastes.at(i % 2).emplace_back(&taste));
    left -= play.at(i % 2)
                .emplace_back(
                    players[i].choices.first(std::min({players[i].choices.size(), each, left})))
                .size();
  }
  const std::array<Clustering, 2> others = {Clustering(rules, tastes[1].empty() ? all : tastes[1]),
                                            Clustering(rules, tastes[0].empty() ? all : tastes[0])};

  profile.typical = TypicalWeights(rules, players);
  const Settings blank = BlankSettings();
  const auto tried = std::make_shared<Profile>(profile);
  const Rules trial{.slots = rules.slots, .active = rules.active, .profile = tried};
  const auto score = [&](const Settings& settings) {
    Score found;
    for (int half = 0; half < 2; ++half) {
      Apply(rules, others.at(half), settings, *tried);
      for (const Stretch stretch : play.at(half)) found.Add(trial, stretch);
    }
    double sum = found.log_likelihood;
    for (int at = 0; at < kSettings; ++at)
      sum -= kCaution * std::abs(std::log(settings.at(at) / blank.at(at)));
    return sum;
  };

  // Coordinate search, in steps that shrink.
  Settings best = blank;

  float step = 4;
  for (int round = 0; round < kSearchRounds; ++round, step = std::max(std::sqrt(step), 2.0F)) {
    double best_score = score(best);
    for (int at = 0; at < kSettings; ++at) {
      const float start = best.at(at);
      for (const float factor : {step, 1 / step}) {
        for (Settings next = best;; best = next) {
          next.at(at) = std::clamp(best.at(at) * factor, kRanges.at(at).least, kRanges.at(at).most);
          const double next_score = next == best ? best_score : score(next);
          if (next_score <= best_score) break;
          best_score = next_score;
        }
        if (best.at(at) != start) break;
      }
    }
  }

  Apply(rules, Clustering(rules, all), best, profile);
}

}  // namespace playvane
