#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/model/choice.h"
#include "server/model/preferences/profile.h"
#include "server/model/rules.h"

namespace playvane {

// Consecutive actions of one player. It may span sessions.
using Trace = std::vector<Choice>;

// A fit reads no more than this, so callers need gather no more. It takes the end of a longer
// trace, and traces from the front of the list. That bounds it to about a second.
inline constexpr size_t kFitActions = 200'000;
inline constexpr size_t kFitActionsPerTrace = 1'500;
inline constexpr size_t kFitLocations = 1'000;  // The most used. Others have no lifts.
// With fewer actions than this there is nothing to fit.
inline constexpr size_t kFitLeastActions = 500;

// Fits a profile, with version 0, to a game's own traffic, which needs no labels and may hold real
// shifts. Uses only the slots of `rules`. The same traces in the same order give the same profile.
// The popularity, lifts and persistence of `kept`, if it is given, are taken in place of fitting
// them. It must number locations as the traces do.
std::optional<Profile> FitProfile(const Rules& rules, std::span<const Trace> traces,
                                  const Profile* kept = nullptr);

}  // namespace playvane
