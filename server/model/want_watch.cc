#include "server/model/want_watch.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace playvane {
namespace {

constexpr uint64_t kLookPeriod = 8;
// A search opens when the favourite is this likely to be among the types that were not on offer
// since the last look, and ends when it is that unlikely.
constexpr float kOpeningChance = 0.3F;
constexpr float kClosingChance = 0.1F;

// A newcomer is still meeting the game, and is left alone unless most of their actions are neutral.
constexpr uint64_t kNewcomerChoices = 220;
constexpr float kIdleShare = 0.6F;
// A favourite that is this certain needs no search, even if it is out of reach.
constexpr float kKnownChance = 0.88F;
// Nor does one that a recovery found within this many choices.
constexpr uint64_t kTrustedChoices = 280;
// Each fruitless search makes the next pause this many times longer, up to the longest.
constexpr uint32_t kBackOff = 2;
constexpr uint32_t kLongestPause = 1'200;

}  // namespace

std::optional<int> WantWatch::Look(const Rules& rules, const StyleFilter& filter, TypeSet testable,
                                   uint64_t now) {
  const TypeSet missed = testable & ~std::exchange(lately_offered_, 0);
  next_look_ = now + kLookPeriod;
  if (missed == 0 || (now < kNewcomerChoices && filter.NeutralShare() < kIdleShare))
    return std::nullopt;
  const StyleFilter::Chances chances = filter.FavoriteChances(rules);
  float missing = 0;
  int likeliest = std::countr_zero(missed);
  for (const int type : Each(missed)) {
    missing += chances[type];
    if (chances[type] > chances[likeliest]) likeliest = type;
  }
  if (missing < kOpeningChance) return std::nullopt;
  // A favourite that was only ever inferred is worth one look.
  const bool known = chances[likeliest] >= kKnownChance || now < trusted_until_;
  if (known && likeliest == filter.Favorite(rules)) return std::nullopt;
  sought_ = missed;
  return likeliest;
}

bool WantWatch::RulesOut(const StyleFilter::Chances& chances) const {
  float missing = 0;
  for (const int type : Each(sought_)) missing += chances[type];
  return missing < kClosingChance;
}

void WantWatch::Pause(Result result, uint64_t now) {
  pause_ =
      result == Result::kFruitless ? std::min(pause_ * kBackOff, kLongestPause) : kShortestPause;
  next_look_ = now + (result == Result::kUnheeded ? kLongestPause : pause_);
  trusted_until_ = result == Result::kFound ? now + kTrustedChoices : 0;
  lately_offered_ = 0;
}

}  // namespace playvane
