#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/model/choice.h"
namespace playvane {

// Runs of one type are told apart by length: 1, 2, up to 4, 8, 16 and 32, and longer.
inline constexpr int kRunClasses = 7;

// What a game does to every player's choices, whatever they prefer. The style filter judges each
// choice against it. A list indexed by slot may be shorter than the game's slots, or empty: what is
// missing takes its blank value, so a profile outlives edits to the definition. Immutable once
// made.
struct Profile {
  // A factor on each slot's weight. Blank is 1.
  using Lifts = std::vector<float>;
  // For each class of run, the chance that the next action merely continues it.
  using Persistence = std::array<float, kRunClasses>;

  // How many alarms in 1,000 actions players who did not shift raise at some log odds.
  struct AlarmRate {
    float per_thousand = 0;
    float log_odds = 0;
  };

  // A kind of player: a gamma prior on each weight of their taste. Lists are by slot, and then
  // kNeutral.
  struct Style {
    // Every type alike.
    Style(float share, float weight, float strength, float idleness, float idle_strength);
    // A type's `weight` is its mean relative to an even share, and a neutral action's is its share
    // of all choices. `strength` is how many choices of it the prior counts for.
    void Set(int type, float weight, float strength) {
      strengths.at(type) = strength;
      rates.at(type) = strength / weight;
    }
    float weight(int type) const { return strengths.at(type) / rates.at(type); }

    float share;  // Of the game's tastes.
    std::array<float, kNeutral + 1> strengths{};
    std::array<float, kNeutral + 1> rates{};
  };

  // The blank profile, which has to serve any game.
  Profile();

  // Counts a game's profiles from 1. Zero is the blank one.
  uint32_t version = 0;
  // What it was fitted to.
  uint64_t players = 0;
  uint64_t actions = 0;

  // The typical player's weight for each slot, relative to an even share. Blank is 1.
  Lifts popularity;
  // By location.
  absl::flat_hash_map<uint32_t, Lifts> at_location;
  // By the slot of the previous action, and after a neutral one. Blank is empty.
  std::vector<Lifts> after_type;
  Lifts after_neutral;
  // By the slot of the run. All zeros is blank.
  std::vector<Persistence> persistence;
  Persistence neutral_persistence{};
  // Their shares and that of `plain` sum to 1.
  std::vector<Style> styles;
  // Besides those, there is a style for each type that has it as the favourite. The other weights
  // are as in `plain`, whose share they divide equally.
  Style plain;
  // The mean weight of the favourite, relative to all types together.
  float favorite_share = 0.8F;
  float favorite_strength = 4;
  // The chances, at each choice, that the taste changes and that the choice ignores it.
  float shift_chance = 0.002F;
  float slip_chance = 0.02F;
  // The share of players who would rather move on than make do without what they want.
  float restless_share = 0.5F;
  // A factor on the weight of a type that a distraction offers.
  float curiosity = 1;
  // Each choice discounts earlier ones by this.
  float memory = 0.999F;
  // By slot, the actions that a choice of the type leads to, relative to other types. Blank is 1.
  Lifts spread;
  // By slot, the weights that best predict all actions, relative to an even share. The shares
  // served go half way to them from a taste that differs by a total variation of `noise`.
  Lifts typical;
  float noise = 0.01F;
  // The shares served lean towards the latest actions, each of which discounts earlier ones by
  // `recent_memory`. Beside those, the taste counts for `taste_strength` actions.
  float recent_memory = 0.9F;
  float taste_strength = 1000;
  // From most alarms to fewest.
  std::vector<AlarmRate> alarm_rates;
};

inline float LiftOf(const Profile::Lifts& lifts, int type) {
  return static_cast<size_t>(type) < lifts.size() ? lifts[type] : 1;
}

const std::shared_ptr<const Profile>& BlankProfile();

// The style filter's evidence, given the chance of a recent shift. It is the odds of that, scaled
// so that its logarithm is positive wherever it matters.
inline constexpr float kOddsScale = 400;
inline float OddsOfChance(float chance) {
  return kOddsScale * std::max(chance, 1e-9F) / std::max(1 - chance, 1e-6F);
}

// The style filter's threshold for a budget of false alarms in 1,000 actions.
float AlarmOdds(const Profile& profile, double false_alarms_per_thousand);

// The index of the style whose weights are nearest to `shares`, which are by slot.
size_t NearestStyle(const Profile& profile, TypeSet types, std::span<const double> shares);

}  // namespace playvane
