#pragma once

#include <cstddef>
#include <vector>

#include "client/bots/random.h"

namespace playvane::bots {

// How much a player wants each of a world's action types. The shares sum to 1.
using Preferences = std::vector<double>;

// Gives `favorite` its share and splits the rest evenly. With five types, the default is the 11/15
// and 1/15 of Vinogradov (2024), section 3.3.2.
Preferences Favoring(size_t types, int favorite, double share = 11.0 / 15);

// Draws a type with the probability of its share.
int DrawType(const Preferences& preferences, Random& random);

}  // namespace playvane::bots
