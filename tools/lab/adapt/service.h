// Ranks through the service's own fold and fit.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "tools/lab/adapt/play.h"
#include "tools/lab/lab_player.h"

namespace playvane::lab::adapt {

enum class Basis : uint8_t {
  kPlayer,       // As Rank does.
  kPreferences,  // By GetPlayer's shares alone, with no doubt added.
  kPopulation,   // As Rank does for a holdout.
};

// A definition with the world's types and content, and no distractions.
absl::StatusOr<CompiledGame> CompileWorld(const World& world);

// `game` must outlive it.
std::unique_ptr<Ranker> NewServiceRanker(const CompiledGame& game, Basis basis, uint64_t seed);

// Each round plays under the last one's profile, and the next is fitted to all the play so far.
CompiledGame FitInRounds(CompiledGame game, std::span<const Cohort> rounds);

}  // namespace playvane::lab::adapt
