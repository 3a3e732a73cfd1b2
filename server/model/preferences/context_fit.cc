#include "server/model/preferences/context_fit.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <vector>

#include "server/model/preferences/habit.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane {
namespace {

// Each pass updates one of the three factors, as updating them together would overshoot.
constexpr int kPasses = 18;
// The actions that pull a type's spread towards 1.
constexpr double kSpreadActions = 20;

// The choices that pull a lift towards 1, and a stretch's weights towards the typical ones.
constexpr double kLiftChoices = 3;
constexpr double kStretchChoices = 4;
// The runs that pull one type's persistence towards that of all types.
constexpr double kPersistenceRuns = 10;

// A factor on each slot's weight, and what the pass under way has found out about it.
struct Factor {
  explicit Factor(int slots) : value(slots, 1), taken(slots), expected(slots) {}

  // Moves each value to fit, given a prior mean that counts for `choices`.
  void Update(double choices, const Profile::Lifts* prior = nullptr) {
    for (size_t type = 0; type < value.size(); ++type) {
      const double mean = prior != nullptr ? (*prior)[type] : 1;
      value[type] = static_cast<float>((taken[type] + choices * mean) /
                                       (expected[type] / value[type] + choices));
      value[type] = std::clamp(value[type], 1e-3F, 1e3F);
    }
    std::ranges::fill(taken, 0);
    std::ranges::fill(expected, 0);
  }

  Profile::Lifts value;
  std::vector<double> taken;
  std::vector<double> expected;
};

// A player who has shifted may take their new favourite where hardly anyone does.
Profile::Lifts Hedged(const Factor& factor) {
  constexpr float kHedge = 0.03F;
  Profile::Lifts lifts = factor.value;
  for (float& lift : lifts) lift += kHedge * (1 - lift);
  return lifts;
}

struct Rate {
  double hits = 0;
  double tries = 0;
  double value = 0.2;

  void Add(double hit, double weight) {
    hits += hit;
    tries += weight;
  }
  void Update(double prior, double weight) {
    value = (hits + prior * weight) / (tries + weight);
    hits = tries = 0;
  }
};

class ContextFitter {
 public:
  ContextFitter(const Rules& rules, std::span<const Stretch> stretches)
      : rules_(rules),
        stretches_(stretches),
        players_(stretches.size(), {Factor(rules.slots)}),
        popularity_(rules.slots, 1),
        after_(kNeutral + 1, Factor(rules.slots)) {
    std::map<uint32_t, size_t> uses;
    for (const Stretch stretch : stretches) {
      for (const Choice& choice : stretch) uses[choice.location] += choice.location != 0;
    }
    std::vector<std::pair<uint32_t, size_t>> ranked(uses.begin(), uses.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<uint32_t, size_t>::second);
    ranked.resize(std::min(ranked.size(), kFitLocations));
    for (const auto& [location, count] : ranked) {
      if (count > 0) located_.try_emplace(location, rules.slots);
    }
  }

  // Takes these lifts in place of fitting any.
  void Keep(const Profile& kept) {
    const auto copy = [&](const Profile::Lifts& lifts, Factor& factor) {
      for (const int type : Each(rules_.active)) factor.value[type] = LiftOf(lifts, type);
    };
    for (auto& [location, factor] : located_) {
      if (const auto it = kept.at_location.find(location); it != kept.at_location.end())
        copy(it->second, factor);
    }
    for (size_t type = 0; type < kept.after_type.size(); ++type)
      copy(kept.after_type[type], after_[type]);
    copy(kept.after_neutral, after_[kNeutral]);
    lifts_kept_ = true;
  }

  void Pass(int pass) {
    const Turn turn = lifts_kept_ ? kPlayers : static_cast<Turn>(pass % 3);
    for (size_t i = 0; i < stretches_.size(); ++i) Expect(stretches_[i], players_[i], turn);
    if (turn == kPlayers) UpdatePlayers();
    std::vector<Factor*> family;
    if (turn == kLocations) {
      for (auto& [location, factor] : located_) family.push_back(&factor);
    } else if (turn == kPrevious) {
      for (Factor& factor : after_) family.push_back(&factor);
    }
    UpdateLifts(family);
    // Repeats are left to persistence, which makes a long run weak evidence.
    for (const int type : Each(rules_.active)) {
      after_[type].value[type] = std::min(after_[type].value[type], 1.0F);
    }
    UpdatePersistence();
    UpdateFreshness();
  }

  void Fill(Profile& profile) const {
    profile.popularity = popularity_;
    for (const auto& [location, factor] : located_) profile.at_location[location] = Hedged(factor);
    for (int type = 0; type < rules_.slots; ++type) {
      profile.after_type.push_back(Hedged(after_[type]));
      profile.persistence.push_back(PersistenceOf(type));
      profile.spread.push_back(static_cast<float>(1 / freshness_[type].value));
    }
    profile.after_neutral = Hedged(after_[kNeutral]);
    profile.neutral_persistence = PersistenceOf(kNeutral);
  }

  std::vector<Taste> Tastes() const {
    std::vector<Taste> tastes;
    for (const Player& player : players_) {
      const double idle = player.idle[1].value;
      Taste& taste = tastes.emplace_back(Taste{player.weights.value, static_cast<float>(idle)});
      float total = 0;
      for (const int type : Each(rules_.active)) total += taste.weights[type];
      for (float& weight : taste.weights)
        weight *= static_cast<float>(std::popcount(rules_.active)) / total;
    }
    return tastes;
  }

 private:
  enum Turn { kPlayers, kLocations, kPrevious };
  struct Player {
    Factor weights;
    int top = 0;
    std::array<Rate, 2> idle{};  // Without the top type on offer, and with it.
  };

  void Expect(Stretch stretch, Player& player, Turn turn) {
    Factor nowhere(rules_.slots);
    std::array<float, kMaxTypes> appeal{};
    int previous = kNeutral;
    uint32_t run = 0;
    for (const Choice& choice : stretch) {
      const int chosen = Has(rules_.active, choice.type) ? choice.type : kNeutral;
      const TypeSet offered = choice.Among(rules_.active);
      const auto located = located_.find(choice.location);
      Factor& here = located != located_.end() ? located->second : nowhere;
      Factor& after = after_[previous];
      double total = 0;
      for (const int type : Each(offered)) {
        const float pull = Has(choice.offer.placed, type)
                               ? 1
                               : here.value[type] * after.value[type] * choice.offer.pulls.of(type);
        total += appeal[type] = player.weights.value[type] * pull;
      }
      Rate& idle = player.idle[Has(offered, player.top)];
      const double fresh =
          chosen == kNeutral ? idle.value : (1 - idle.value) * appeal[chosen] / total;

      double fresh_share = 1;
      if (run > 0 && (previous == kNeutral || Has(offered, previous))) {
        Rate& repeat = persistence_[previous][RunClass(run)];
        const double as_fresh = (1 - repeat.value) * fresh;
        if (chosen == previous) fresh_share = as_fresh / (as_fresh + repeat.value);
        repeat.Add(1 - fresh_share, 1);
      }
      idle.Add(chosen == kNeutral ? fresh_share : 0, fresh_share);
      freshness_[chosen].Add(fresh_share, 1);
      if (chosen != kNeutral && (turn == kPlayers || choice.offer.placed == 0)) {
        Factor& factor = turn == kPlayers ? player.weights : turn == kLocations ? here : after;
        factor.taken[chosen] += fresh_share;
        const double unit = fresh_share / total;
        for (const int type : Each(offered)) factor.expected[type] += unit * appeal[type];
      }
      run = run > 0 && chosen == previous ? run + 1 : 1;
      previous = chosen;
    }
    for (Rate& idle : player.idle) idle.Update(0.2, 1);
  }

  // Keeps each type's lifts at 1 on average. Otherwise what all players prefer could pass for an
  // effect of every context, and the filter would see no favourite in it.
  void UpdateLifts(const std::vector<Factor*>& family) {
    std::vector<double> taken(rules_.slots, kLiftChoices);
    std::vector<double> exposure(rules_.slots, kLiftChoices);
    for (const Factor* factor : family) {
      for (const int type : Each(rules_.active)) {
        taken[type] += factor->taken[type];
        exposure[type] += factor->expected[type] / factor->value[type];
      }
    }
    for (Factor* factor : family) {
      for (const int type : Each(rules_.active))
        factor->expected[type] *= taken[type] / exposure[type];
      factor->Update(kLiftChoices);
    }
  }

  void UpdatePlayers() {
    const int types = std::popcount(rules_.active);
    std::vector<double> shares(rules_.slots, 1.0 / types);
    for (Player& player : players_) {
      player.weights.Update(kStretchChoices / types, &popularity_);
      const Profile::Lifts& weights = player.weights.value;
      double total = 0;
      player.top = std::countr_zero(rules_.active);
      for (const int type : Each(rules_.active)) {
        total += weights[type];
        if (weights[type] > weights[player.top]) player.top = type;
      }
      for (const int type : Each(rules_.active)) shares[type] += weights[type] / total;
    }
    for (const int type : Each(rules_.active)) {
      popularity_[type] = static_cast<float>(
          std::max(shares[type] * types / static_cast<double>(players_.size() + 1), 0.02));
    }
  }

  void UpdatePersistence() {
    // A class of run that was seldom seen takes after the class below it.
    double shorter = 0.2;
    double shorter_neutral = 0.2;
    for (int run = 0; run < kRunClasses; ++run) {
      Rate all;
      for (const int type : Each(rules_.active)) {
        all.Add(persistence_[type][run].hits, persistence_[type][run].tries);
      }
      all.Update(shorter, kPersistenceRuns);
      shorter = all.value;
      for (const int type : Each(rules_.active)) {
        persistence_[type][run].Update(all.value, kPersistenceRuns);
      }
      persistence_[kNeutral][run].Update(shorter_neutral, kPersistenceRuns);
      shorter_neutral = persistence_[kNeutral][run].value;
    }
  }

  void UpdateFreshness() {
    Rate all;
    for (const int type : Each(rules_.active))
      all.Add(freshness_[type].hits, freshness_[type].tries);
    all.Update(1, 1);
    for (Rate& rate : freshness_) {
      rate.Update(all.value, kSpreadActions);
      rate.value /= all.value;
    }
  }

  // The floor leaves room for a player who is far burstier than the rest.
  Profile::Persistence PersistenceOf(int type) const {
    constexpr float kLeastPersistence = 0.03F;
    Profile::Persistence chances{};
    for (int run = 0; run < kRunClasses; ++run) {
      chances[run] =
          std::clamp(static_cast<float>(persistence_[type][run].value), kLeastPersistence, 0.98F);
    }
    return chances;
  }

  const Rules& rules_;
  std::span<const Stretch> stretches_;
  std::vector<Player> players_;
  Profile::Lifts popularity_;
  std::map<uint32_t, Factor> located_;
  std::vector<Factor> after_;
  bool lifts_kept_ = false;
  // The share of each type's actions that are fresh choices, relative to that of all types.
  std::array<Rate, kNeutral + 1> freshness_{};
  std::array<std::array<Rate, kRunClasses>, kNeutral + 1> persistence_{};
};

}  // namespace

std::vector<Taste> FitContext(const Rules& rules, std::span<const Stretch> stretches,
                              const Profile* kept, Profile& profile) {
  ContextFitter fitter(rules, stretches);
  if (kept != nullptr) fitter.Keep(*kept);
  for (int pass = 0; pass < kPasses; ++pass) fitter.Pass(pass);
  fitter.Fill(profile);
  return fitter.Tastes();
}

}  // namespace playvane
