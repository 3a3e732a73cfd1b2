#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "server/model/choice.h"
#include "server/model/preferences/profile.h"

namespace playvane {

// Numbered as in game.proto, which describes each kind and setting.
enum class DetectorKind : uint8_t {
  kShiftScore = 1,
  kEllipticEnvelope = 2,
  kLocalOutlierFactor = 3,
  kOneClassSvm = 4,
  kStyleFilter = 5,
};
enum class Kernel : uint8_t { kPolynomial = 1, kSigmoid = 2 };
enum class PolicyKind : uint8_t {
  kCucbReplace = 1,
  kCucb = 2,
  kRandom = 3,
  kProvideMissing = 4,
  kEpsilonGreedy = 5,
  kEpsilonDecreasing = 6,
  kUcb1 = 7,
  kUcb1Tuned = 8,
  kThompson = 9,
  kOneOfEach = 10,
  kGuidedCucb = 11,
};

struct DetectorRules {
  DetectorKind kind = DetectorKind::kStyleFilter;
  uint32_t train_window = 50;
  uint32_t gap_window = 50;
  uint32_t test_window = 10;
  double threshold = 0.4;
  double support_fraction = 0.6;
  uint32_t neighbors = 30;
  Kernel kernel = Kernel::kPolynomial;
  // For the style filter: the odds that raise an alarm, from AlarmOdds in profile.h.
  float alarm_odds = 0;
  // Whether to look for players who want a type that is never on offer.
  bool find_unmet = true;

  // Whether it fits a model for every action, which takes hundreds of times as long as the others.
  bool slow() const {
    return kind >= DetectorKind::kEllipticEnvelope && kind <= DetectorKind::kOneClassSvm;
  }
};

struct BanditRules {
  PolicyKind policy = PolicyKind::kGuidedCucb;
  uint32_t per_scene = 2;
  uint32_t per_recovery = 40;
  uint32_t max_actions = 100;
  bool one_turn_rounds = false;
  double epsilon = 0.2;
  bool run_to_budget = false;
  // Actions after a recovery that placed anything, during which no other begins.
  uint32_t cool_down = 20;
  // The same in play time, which replaces it while actions carry one.
  std::optional<uint32_t> cool_down_ms;
};

enum class PaceMode : uint8_t { kAuto = 0, kByTime = 1, kByAction = 2 };

struct PaceRules {
  PaceMode mode = PaceMode::kAuto;
  uint32_t interval_ms = 30'000;
};

// A distraction in the game's catalogue.
struct DistractionRule {
  uint32_t id = 0;  // Stays the same when the definition is edited.
  int type = kNeutral;
  // Locations, sorted. With `only_in` set it is not placed where the location is unknown.
  std::vector<uint32_t> only_in;
  std::vector<uint32_t> never_in;
};

class Catalogue;

// A game's definition as the model needs it.
struct Rules {
  // Slots in use, including those of types that the definition has dropped.
  int slots = 0;
  // The slots of the definition's action types.
  TypeSet active = 0;
  // For each slot, the distractions of that type.
  std::vector<std::vector<DistractionRule>> distractions;
  // Null for a game that has none.
  std::shared_ptr<const Catalogue> content;
  DetectorRules detector;
  BanditRules bandit;
  PaceRules pace;
  // Never null: a game that has not been fitted has BlankProfile().
  std::shared_ptr<const Profile> profile = BlankProfile();
};

}  // namespace playvane
