// What the tallies of experiments hold. Each struct is a run of tallies, one for each of its
// numbers, so their order is stored. In the names, x is play before the experiment and y is play in
// it.
//
// | Kind    | Period           | a                 | b                            |
// | kResult | The experiment   | Zero              | ResultPlace, for GroupSums   |
// | kResult | The experiment   | A metric's symbol | MetricPlace, for OutcomeSums |
// | kCohort | Day of enrolment | The experiment    | ResultPlace, for ReturnSums  |
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "server/model/comparison.h"

namespace playvane {

// The days after enrolment on which a return is measured.
inline constexpr std::array<uint32_t, 3> kReturnDays = {1, 7, 30};

// Here x is the days on which a player played.
struct ReturnSums {
  struct Returned {
    double y = 0;
    double xy = 0;
  };

  OutcomeSums Of(const Returned& returned) const {
    return {players, returned.y, returned.y, x, xx, returned.xy};
  }

  double players = 0;
  double x = 0;
  double xx = 0;
  std::array<Returned, kReturnDays.size()> on_day;
};

// Each `players` of an OutcomeSums here is left at zero, which spares a row.
struct GroupSums {
  ReturnSums returns;
  ReturnSums::Returned ever;
  double days = 0;  // On which they played.
  OutcomeSums actions;
  OutcomeSums sessions;
  OutcomeSums ms;
  // Products of actions, first, and sessions.
  double yy = 0;
  double xx = 0;
  double xy = 0;
  double yx = 0;
};

template <typename Sums>
using NumbersOf = std::array<double, sizeof(Sums) / sizeof(double)>;

// Adds `factor` times each of `other`'s numbers.
template <typename Sums>
void AddSums(Sums& sums, const Sums& other, double factor = 1) {
  auto numbers = std::bit_cast<NumbersOf<Sums>>(sums);
  const auto added = std::bit_cast<NumbersOf<Sums>>(other);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] += factor * added[i];
  sums = std::bit_cast<Sums>(numbers);
}

// A metric's players are kept apart by size, in steps of four, so that the largest can be left out,
// and so that their squares do not round everyone else's away.
inline constexpr uint32_t kMetricSizes = 32;
inline constexpr int kSizeOfOne = 4;
inline uint32_t SizeOfAmount(double amount) {
  return static_cast<uint32_t>(
      std::clamp(std::floor(std::log2(amount) / 2) + kSizeOfOne, 0.0, kMetricSizes - 1.0));
}
// The least amount of a size other than zero.
inline double LeastOfSize(uint32_t size) {
  return std::ldexp(1, 2 * (static_cast<int>(size) - kSizeOfOne));
}

// Where a run starts. `group` is a v1::Group.
inline constexpr uint32_t kRunRoom = 64;
static_assert(sizeof(GroupSums) <= kRunRoom * sizeof(double));
constexpr uint32_t ResultPlace(uint32_t group) { return group * kRunRoom; }
constexpr uint32_t MetricPlace(uint32_t group, uint32_t size) {
  return (group * kMetricSizes + size) * kRunRoom;
}

}  // namespace playvane
