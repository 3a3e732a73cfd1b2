#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace playvane::bots {

// Eight bytes of state and one multiplication a draw. A seed gives the same draws with every
// standard library, which the standard's distributions do not promise.
class Random {
 public:
  // Each pair of seed and stream gives unrelated draws, even when the numbers are neighbours.
  explicit Random(uint64_t seed, uint64_t stream = 0) {
    std::seed_seq words{seed, seed >> 32, stream, stream >> 32};
    engine_.seed(words);
  }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next()) * 0x1p-32; }
  // In [least, most).
  double Between(double least, double most) { return least + (most - least) * Uniform(); }
  // In [0, bound), for a bound from 1 to 2^32.
  size_t Below(size_t bound) { return Next() * bound >> 32; }

 private:
  // The low bits of a congruential generator have short periods.
  uint64_t Next() { return engine_() >> 32; }

  // The constants of Knuth's MMIX.
  std::linear_congruential_engine<uint64_t, 6364136223846793005, 1442695040888963407, 0> engine_;
};

}  // namespace playvane::bots
