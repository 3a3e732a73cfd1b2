// Games that show a slate of content in each scene, and their players. A ranker may read an item's
// types and nothing else of this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "client/bots/bursty_agent.h"
#include "client/bots/random.h"
#include "server/model/choice.h"

namespace playvane::lab::adapt {

inline constexpr size_t kMostTypes = 14;
inline constexpr int kScenes = 500;  // For each player, with one action in each.

// Indexes in World::items.
using Shown = std::array<size_t, 3>;
using ByType = std::array<double, kMostTypes>;

struct Part {
  int type = 0;
  double weight = 1;
};
// The main type is first, and the weights sum to 1.
using Parts = absl::InlinedVector<Part, 2>;

enum class Stock : uint8_t {
  kAlike,    // Four items of each type, all of equal appeal.
  kLasting,  // 200 items of unequal appeal, half of them with a second type.
  kTiring,   // The same, and players tire of an item that they take.
};

struct World {
  // One seed gives kLasting and kTiring the same items.
  static World Draw(Stock stock, bots::Random random);

  size_t types = 0;
  ByType popularity{};
  std::vector<Parts> items;
  std::vector<double> appeals;
  double tiring = 1;  // The factor on an item's appeal each time that it is taken.
};

enum class Rule : uint8_t {
  kProportional,  // Takes a type in proportion to its weight.
  kGreedy,        // In proportion to the fourth power of that.
  kRestless,      // Wants one of all the types, and usually moves on if it is absent.
};

struct Taking {
  int type = kNeutral;
  size_t item = 0;  // Only if `type` is not kNeutral.
};

// A player who likes two to four types, and whose taste is drawn afresh up to three times.
class Visitor {
 public:
  // `world` must outlive it. One seed gives the same tastes at the same times, whatever is shown.
  Visitor(const World& world, uint64_t seed);

  // The sum over types of the player's taste times the pull of the slate's strongest item in it.
  double WeightOf(const Shown& shown) const;
  // The most that any slate weighs now.
  double BestWeight();
  // Acts among `shown`, and goes on to the next scene.
  Taking Act(const Shown& shown);

  int favorite() const;
  // In scenes. Negative before the first shift.
  int since_shift() const { return period_ == 0 ? -1 : scene_ - periods_[period_].start; }
  Rule rule() const { return rule_; }
  bots::Bursts bursts() const { return bursts_; }

 private:
  struct Period {
    int start = 0;
    ByType taste{};
  };

  const ByType& taste() const { return periods_[period_].taste; }
  // Raises each of `pulls` to the item's, and returns the weight that this adds.
  double Cover(size_t item, ByType& pulls) const;
  double Gain(size_t item, const ByType& pulls) const;
  int ChooseType(const ByType& pulls);

  const World& world_;
  bots::Random random_;
  Rule rule_;
  bots::Bursts bursts_;
  double idleness_;
  std::vector<Period> periods_;
  std::vector<double> appeals_;  // To this player, now.
  size_t period_ = 0;
  int scene_ = 0;
  int last_type_ = kNeutral;
  int run_ = 0;
  double best_weight_ = 0;  // Zero when it must be found again.
};

}  // namespace playvane::lab::adapt
