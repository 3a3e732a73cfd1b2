#pragma once

#include <cstdint>
#include <vector>

#include "server/model/choice.h"

namespace playvane {

enum class DetectorKind : uint8_t { kShiftScore = 1 };
enum class PolicyKind : uint8_t { kCucbReplace = 1 };

// game.proto describes each setting.
struct DetectorRules {
  DetectorKind kind = DetectorKind::kShiftScore;
  uint32_t train_window = 50;
  uint32_t gap_window = 50;
  uint32_t test_window = 10;
  double threshold = 0.4;
};

struct BanditRules {
  PolicyKind policy = PolicyKind::kCucbReplace;
  uint32_t per_scene = 2;
  uint32_t per_recovery = 40;
  uint32_t max_actions = 100;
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
