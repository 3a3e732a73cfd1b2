#pragma once

#include <cmath>
#include <cstddef>
#include <limits>

namespace playvane::lab {

// The mean and spread of some measurements, by Welford's method.
class Sample {
 public:
  void Add(double value) {
    const double step = value - mean_;
    mean_ += step / static_cast<double>(++count_);
    squares_ += step * (value - mean_);
  }

  size_t count() const { return count_; }
  // NaN with no measurements.
  double mean() const { return count_ > 0 ? mean_ : kUndefined; }
  // The sample standard deviation. NaN with fewer than two measurements.
  double deviation() const {
    return count_ > 1 ? std::sqrt(squares_ / static_cast<double>(count_ - 1)) : kUndefined;
  }

 private:
  static constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

  size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace playvane::lab
