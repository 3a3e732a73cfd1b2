// Estimates how many of a game's players changed their mix of actions for good, from whole
// histories. Unlike a detector it looks back, sets no threshold, and pools players who are each too
// short to judge.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "server/model/comparison.h"
#include "server/model/preferences/profile.h"

namespace playvane {

// Sizes of change, as the chi-square distance between the mixes before and after (Cohen's w). Two
// types that trade shares of 35% and 25% make 0.25, and 50% and 10% make 1.0.
inline constexpr std::array kChangeSizes = {0.0, 0.07, 0.13, 0.24, 0.38, 0.6, 1.0, 1.6};
// Those before this index are drift, and count as no change.
inline constexpr size_t kFirstRealChange = 3;
// A player with fewer choices is not judged.
inline constexpr size_t kChoicesToJudge = 60;

// For each size, the likelihood of one player's history, relative to the largest.
using ChangeEvidence = std::array<double, kChangeSizes.size()>;

// Allows for what was on offer, for `profile`'s locations, and for the player's bursts. `trace`
// must have at least kChoicesToJudge choices.
ChangeEvidence WeighChange(const Profile& profile, std::span<const Choice> trace);

// The share of `players` who really changed, with a 95% interval, given the evidence of a random
// sample of them that is not empty. The same arguments give the same result.
Bounds ShareChanged(std::span<const ChangeEvidence> sample, size_t players);

}  // namespace playvane
