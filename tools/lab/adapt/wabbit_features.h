// What Vowpal Wabbit is told of a player and an item. Interactions are written out, and features
// are numbered, so that a model's weights can be used without the program.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "tools/lab/adapt/world.h"

namespace playvane::lab::adapt {

struct Feature {
  size_t index = 0;
  double value = 0;
};

// One player's history.
class WabbitFeatures {
 public:
  // Every index fits in so many bits.
  static constexpr int kBits = 11;

  // Reads only the items' types from `world`, which must outlive it.
  explicit WabbitFeatures(const World& world);

  void Observe(const Shown& shown, const Taking& taking);

  // Those of the item at `place`, with how strong its rivals in the slate are.
  std::vector<Feature> Of(const Shown& shown, size_t place) const;
  // For each item, the sum of its features times `weights`, but for its rivals'.
  std::vector<double> Scores(const std::vector<double>& weights) const;

 private:
  static constexpr std::array kDecays = {0.7, 0.9, 0.97, 0.995};

  struct TypeHistory {
    double rate() const { return (takes + 0.25) / (offers + 1.5); }

    double takes = 0;
    double offers = 0;
    double moves = 0;  // Offers after which nothing was taken.
  };
  struct ItemHistory {
    int takes = 0;
    int offers = 0;
    double recent_takes = 0;
    double recent_offers = 0;
  };

  double RateOf(size_t item) const;
  // An item has those of each of its types, times the type's weight in it.
  template <typename Add>
  void AddOfType(int type, Add add) const;
  template <typename Add>
  void AddOfItem(size_t item, Add add) const;

  const World& world_;
  std::array<std::array<TypeHistory, kDecays.size()>, kMostTypes> types_{};
  ByType rates_{};  // Over the middle decays.
  std::vector<ItemHistory> items_;
  int last_type_ = kNeutral;
};

}  // namespace playvane::lab::adapt
