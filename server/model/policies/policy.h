#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/archive.h"
#include "server/model/choice.h"
#include "server/model/estimate.h"
#include "server/model/rules.h"

namespace playvane {

// What one recovery has learned about one type.
struct Arm {
  uint32_t pulls = 0;
  uint32_t wins = 0;

  double mean() const { return pulls == 0 ? 0 : static_cast<double>(wins) / pulls; }
  void Transfer(Archive& archive) {
    archive(pulls, wins);
    // Sums of the two must not wrap.
    archive.Require((pulls | wins) >> 30 == 0);
  }
};

struct Bandit {
  std::vector<Arm> arms;  // One for each slot.
  uint32_t rounds = 0;

  void Transfer(Archive& archive) { archive(arms, rounds); }
};

// The scene that a policy plans for.
struct Opening {
  TypeSet available = 0;  // On offer without a distraction.
  TypeSet placeable = 0;  // Have a distraction that can go here.
  uint32_t slots = 0;     // The most distractions to place.
  uint64_t seed = 0;      // Differs by player and round, and breaks ties.
  // For guided CUCB: each type's chance of being the favourite, and the types that must be tried.
  std::array<float, kMaxTypes> chances{};
  TypeSet untried = 0;
};

// The arms to play in one round.
struct Plan {
  absl::InlinedVector<int, 4> place;  // Through distractions, best first.
  TypeSet free = 0;                   // Through what the scene offers anyway.
  // Worth testing, but neither on offer nor with a distraction that can go here.
  TypeSet lacking = 0;
};

// Chooses which types to test. A policy has no state: the same arguments give the same plan.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual Plan Choose(const BanditRules& rules, const Bandit& bandit,
                      const Opening& opening) const = 0;
  // How Choose sees each of `types`.
  virtual std::vector<ArmView> Explain(const BanditRules& rules, const Bandit& bandit,
                                       const Opening& opening, TypeSet types) const = 0;
};

const Policy& PolicyOf(PolicyKind kind);

}  // namespace playvane
