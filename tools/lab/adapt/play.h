// Plays a world's visitors under one way of ranking, and counts what they missed.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "tools/lab/adapt/world.h"

namespace playvane::lab::adapt {

// Chooses one player's slates.
class Ranker {
 public:
  virtual ~Ranker() = default;
  virtual Shown Rank() = 0;
  // What the player did with the last slate.
  virtual void Observe(const Shown& shown, const Taking& taking) = 0;
};

// Makes the ranker for a player, from a seed that is theirs.
using NewRanker = absl::FunctionRef<std::unique_ptr<Ranker>(uint64_t)>;

// Sums over some scenes.
struct Tally {
  Tally& operator+=(const Tally& other);
  double regret() const { return regrets / scenes; }
  double off_offer() const { return without_favorite / scenes; }

  double scenes = 0;
  double regrets = 0;           // Each is 1 less the slate's weight over the best slate's.
  double without_favorite = 0;  // No item had it as its main type.
};

struct Score {
  // The first scene of each band, counted from a shift.
  static constexpr std::array kBands = {0, 10, 25, 50, 100};

  Score& operator+=(const Score& other);

  Tally all;
  std::array<Tally, 3> by_rule;
  std::array<Tally, 2> by_bursts;  // Without, and with.
  std::array<Tally, kBands.size()> after_shift;
};

// Some players of one world, who are the same under every ranker.
struct Cohort {
  Score Measure(NewRanker new_ranker) const;
  // The same play, without the cost of finding the best slates.
  void Play(NewRanker new_ranker) const;

  const World* world = nullptr;
  uint64_t seed = 0;
  size_t players = 0;
};

}  // namespace playvane::lab::adapt
