#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/model/archive.h"
#include "server/model/detector.h"
#include "server/model/policy.h"
#include "server/model/rules.h"
#include "server/model/scene.h"

namespace playvane {

// Numbered as in the API.
enum class Phase : uint8_t { kLearning = 1, kWatching = 2, kRecovering = 3 };
enum class Outcome : uint8_t { kOpen = 0, kConfirmed = 1, kDismissed = 2, kUnresolved = 3 };
enum class Reason : uint8_t {
  kProbing = 1,
  kNotRecovering = 3,
  kNoCandidates = 4,
  kBudgetSpent = 5,
  kAlreadyOnOffer = 6,
};

// An alarm (kOpen), or the end of the recovery that it started.
struct ShiftNews {
  uint32_t number = 0;  // Counts the player's shifts from 1.
  Outcome outcome = Outcome::kOpen;
  int from = kNeutral;
  int to = kNeutral;
  uint32_t distractions = 0;
};

struct Decision {
  absl::InlinedVector<CatalogItem, 4> place;
  Reason reason = Reason::kNotRecovering;
};

// One player's preferences and life cycle: LEARNING, WATCHING, RECOVERING, WATCHING. The state is a
// fold over the calls below. Each takes the rules last given to Adopt.
class PlayerModel {
 public:
  // `seed` breaks this player's ties. Call Adopt, or load with Transfer, before anything else.
  explicit PlayerModel(uint64_t seed = 0) : seed_(seed) {}

  // Takes on new rules, in which the slots in `reused` belong to new types.
  void Adopt(const Rules& rules, TypeSet reused = 0);

  // The player enters `scene`, whose location, offer and distractions are filled in.
  std::optional<ShiftNews> Enter(const Rules& rules, Scene& scene);
  // The player acts in `scene`, using the distraction with the id `used`, or zero for none.
  // `location` overrides the scene's unless it is zero.
  std::optional<ShiftNews> Act(const Rules& rules, Scene& scene, int type, uint32_t used = 0,
                               uint32_t location = 0);
  // The session that `scene` belongs to stops.
  std::optional<ShiftNews> Leave(const Rules& rules, Scene& scene);

  // Starts a recovery, as an alarm does. The player must not be in one.
  ShiftNews StartRecovery(const Rules& rules, int suspect = kNeutral);

  Decision Decide(const Rules& rules, Offer available) const;

  Phase phase(const Rules& rules) const;
  // A share for each slot: add-one counts of the actions since the last confirmed shift.
  std::vector<double> Preferences(const Rules& rules) const;
  // kNeutral until an action of an active type is seen.
  int Favorite(const Rules& rules) const;
  uint64_t action_count() const { return action_count_; }

  void Transfer(Archive& archive);
  PlayerModel Clone();

 private:
  struct Recovery {
    Bandit bandit;
    std::vector<uint32_t> counts;  // Actions of each slot since the alarm.
    uint32_t actions = 0;
    uint32_t distractions = 0;

    void Transfer(Archive& archive) { archive(bandit, counts, actions, distractions); }
  };

  const std::vector<uint32_t>& ServedCounts(const Rules& rules) const;
  Opening OpeningFor(const Rules& rules, Offer available) const;
  bool EvidenceIsClear(const Rules& rules) const;
  std::optional<ShiftNews> EndIfSpent(const Rules& rules);
  ShiftNews EndRecovery(const Rules& rules, bool clear);

  uint64_t seed_;
  uint64_t action_count_ = 0;
  uint32_t shifts_ = 0;
  std::vector<uint32_t> counts_;
  // For each slot, how many of its distractions were placed, so that they take turns.
  std::vector<uint32_t> placements_;
  DetectorKind detector_kind_{};
  std::unique_ptr<Detector> detector_;
  std::unique_ptr<Recovery> recovery_;
};

}  // namespace playvane
