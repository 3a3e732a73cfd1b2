#pragma once

#include <cstdint>
#include <vector>

#include "server/model/choice.h"

namespace playvane {

// Numbered as in game.proto, which describes each kind and setting.
enum class DetectorKind : uint8_t {
  kShiftScore = 1,
  kEllipticEnvelope = 2,
  kLocalOutlierFactor = 3,
  kOneClassSvm = 4,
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
};

struct DetectorRules {
  DetectorKind kind = DetectorKind::kShiftScore;
  uint32_t train_window = 50;
  uint32_t gap_window = 50;
  uint32_t test_window = 10;
  double threshold = 0.4;
  double support_fraction = 0.6;
  uint32_t neighbors = 30;
  Kernel kernel = Kernel::kPolynomial;

  // Whether it fits a model for every action, which takes hundreds of times as long as the others.
  bool slow() const {
    return kind >= DetectorKind::kEllipticEnvelope && kind <= DetectorKind::kOneClassSvm;
  }
};

struct BanditRules {
  PolicyKind policy = PolicyKind::kCucbReplace;
  uint32_t per_scene = 2;
  uint32_t per_recovery = 40;
  uint32_t max_actions = 100;
  bool one_turn_rounds = false;
  double epsilon = 0.2;
  bool run_to_budget = false;
};

// A distraction in the game's catalogue.
struct CatalogItem {
  uint32_t id = 0;  // Stays the same when the definition is edited.
  int type = kNeutral;
};

// A game's definition as the model needs it.
struct Rules {
  // Slots in use, including those of types that the definition has dropped.
  int slots = 0;
  // The slots of the definition's action types.
  TypeSet active = 0;
  // For each slot, the distractions of that type.
  std::vector<std::vector<CatalogItem>> catalog;
  DetectorRules detector;
  BanditRules bandit;
};

}  // namespace playvane
