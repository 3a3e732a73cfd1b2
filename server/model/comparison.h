// Compares two groups of players, in a way that stays valid however often the result is read.
#pragma once

#include <optional>

namespace playvane {

// Sums over players of an outcome, y, and of what they did before the experiment, x.
struct OutcomeSums {
  OutcomeSums& operator+=(const OutcomeSums& other);

  double players = 0;
  double y = 0;
  double yy = 0;
  double x = 0;
  double xx = 0;
  double xy = 0;
};

struct Bounds {
  double value = 0;
  double low = 0;
  double high = 0;
};

// How many standard errors wide each arm of an interval must be, for it to miss the truth at any
// time with a chance of `risk` at most. `evidence` is the number of independent observations so
// far. This is Robbins's normal mixture boundary (1970).
double AnytimeWidth(double evidence, double risk);

// These need two players in each group, and give intervals `width` standard errors to each side.
std::optional<Bounds> MeanOf(const OutcomeSums& group, double width);
// For outcomes of 0 or 1.
std::optional<Bounds> ShareOf(const OutcomeSums& group, double width);
// The first group's mean less the second's, less the part of it that x accounts for. `step` is the
// least by which a player's outcome can differ, if there is such a thing.
std::optional<Bounds> DifferenceOf(const OutcomeSums& first, const OutcomeSums& second,
                                   double width, double step = 0);

// How many players would give a difference of `effect` an 80% chance to show, if `players` give
// `difference`.
double PlayersToShow(double effect, const Bounds& difference, double players, double width);

// Whether `held` of `players` is too far from `share` for chance, at any time, at one in a
// thousand.
bool Uneven(double held, double players, double share);

}  // namespace playvane
