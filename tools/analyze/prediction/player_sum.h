#pragma once

#include <cstddef>

namespace playvane {

// One player's measurements.
struct PlayerSum {
  void Add(double value) {
    sum += value;
    ++count;
  }

  double sum = 0;
  size_t count = 0;
};

}  // namespace playvane
