// The standard library's distributions give other draws with each implementation.
#pragma once

#include <cmath>

#include "client/bots/random.h"

namespace playvane::lab::adapt {

// By the polar method (Marsaglia and Bray, 1964).
inline double DrawNormal(bots::Random& random) {
  for (;;) {
    const double x = random.Between(-1, 1);
    const double y = random.Between(-1, 1);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * std::log(square) / square);
  }
}

// With a scale of 1 (Marsaglia and Tsang, 2000).
inline double DrawGamma(double shape, bots::Random& random) {
  if (shape < 1) {
    const double larger = DrawGamma(shape + 1, random);
    return larger * std::pow(1 - random.Uniform(), 1 / shape);
  }
  const double d = shape - 1.0 / 3;
  for (;;) {
    const double x = DrawNormal(random);
    const double root = 1 + x / std::sqrt(9 * d);
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = 1 - random.Uniform();
    if (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v)))
      return d * v;
  }
}

}  // namespace playvane::lab::adapt
