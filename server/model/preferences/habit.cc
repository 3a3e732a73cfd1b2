#include "server/model/preferences/habit.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace playvane {
namespace {

// Factors on the odds of a repeat, and how common each is.
constexpr Floats8 kLevels(0.02F, 0.15F, 0.5F, 1, 2, 4, 8, 20);
constexpr Floats8 kLevelPrior(0.22F, 0.14F, 0.16F, 0.2F, 0.13F, 0.08F, 0.05F, 0.02F);
// With no profile. The longer a run has lasted, the likelier it is to go on.
constexpr Profile::Persistence kBlankPersistence = {0.2F, 0.32F, 0.45F, 0.62F, 0.75F, 0.86F, 0.92F};
// Were repeats certain, a player who took up one new type and nothing else would never be noticed.
constexpr float kMostPersistence = 0.93F;
// Someone who has hardly ever changed type may have a strong taste or be in one long burst. Their
// runs count as bursts only once they have changed type this often.
constexpr uint8_t kTellingSwitches = 4;
// A run this long was a taste and no burst, so what it seemed to show of the player is forgotten.
// Otherwise someone who does one thing for weeks at a time would never be seen to change.
constexpr uint32_t kLongestBurst = 100;
// Far less for neutral actions, unless the profile has measured more: a long run of them is just
// how a player looks who has nothing to do.
constexpr float kMostNeutralPersistence = 0.3F;
// Lets a player's burstiness change.
constexpr float kLevelDrift = 0.003F;

}  // namespace

int RunClass(uint32_t length) {
  return std::min(static_cast<int>(std::bit_width(length - 1)), kRunClasses - 1);
}

Habit::Habit() : levels_{kLevelPrior, kLevelPrior} {}

Floats8 Habit::Chances(const Profile& profile, TypeSet offered) const {
  if (run_ == 0 || (previous_ != kNeutral && !Has(offered, previous_))) return 0;
  const int run = RunClass(run_);
  float typical = 0;
  if (previous_ == kNeutral) {
    typical = profile.neutral_persistence[run];
  } else if (static_cast<size_t>(previous_) < profile.persistence.size()) {
    typical = profile.persistence[previous_][run];
  }
  const float most =
      std::max(previous_ == kNeutral ? kMostNeutralPersistence : kMostPersistence, typical);
  if (typical == 0) typical = kBlankPersistence[run];
  const Floats8 odds = kLevels * typical;
  return Min(odds / (odds + (1 - typical)), most);
}

const Profile::Lifts& Habit::LiftsIn(const Profile& profile) const {
  static const Profile::Lifts kNone;
  if (run_ == 0) return kNone;
  if (previous_ == kNeutral) return profile.after_neutral;
  return static_cast<size_t>(previous_) < profile.after_type.size() ? profile.after_type[previous_]
                                                                    : kNone;
}

void Habit::Observe(int type, Floats8 chances, float fresh) {
  const bool continues = Continues(type);
  Floats8& levels = levels_[previous_ == kNeutral];
  if (switches_ == kTellingSwitches)
    levels *= continues ? chances + (1 - chances) * fresh : 1 - chances;
  levels = levels * ((1 - kLevelDrift) / levels.Sum()) + kLevelPrior * kLevelDrift;
  run_ = continues ? std::min(run_ + 1, 1000U) : 1;
  previous_ = type;
  if (run_ == kLongestBurst && type != kNeutral) {
    levels = kLevelPrior;
    switches_ = 0;
  }
  if (type != kNeutral && std::exchange(last_type_, type) != type && switches_ < kTellingSwitches)
    ++switches_;
}

void Habit::Loosen() {
  for (Floats8& levels : levels_) levels = (levels + kLevelPrior) * 0.5F;
}

void Habit::Transfer(Archive& archive) {
  archive(levels_[0], levels_[1], previous_, last_type_, switches_, run_);
  archive.Require(IsTypeOrNeutral(previous_));
}

}  // namespace playvane
