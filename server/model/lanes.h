#pragma once

#include <array>

#include "server/model/archive.h"

namespace playvane {

// Eight probabilities that are updated side by side. The compiler's vector type gives the same
// result on every processor, since no operation reorders a sum.
struct Lanes {
  static constexpr int kCount = 8;
  using Half = float __attribute__((vector_size(16)));

  Lanes() = default;
  Lanes(float value) : low{value, value, value, value}, high(low) {}  // NOLINT: as a scalar does.
  Lanes(Half first, Half second) : low(first), high(second) {}
  explicit Lanes(const std::array<float, kCount>& v)
      : low{v[0], v[1], v[2], v[3]}, high{v[4], v[5], v[6], v[7]} {}

  float operator[](int lane) const { return lane < 4 ? low[lane] : high[lane - 4]; }
  float Sum() const {
    const Half pairs = low + high;
    return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
  }

  friend Lanes operator+(Lanes a, Lanes b) { return {a.low + b.low, a.high + b.high}; }
  friend Lanes operator-(Lanes a, Lanes b) { return {a.low - b.low, a.high - b.high}; }
  friend Lanes operator*(Lanes a, Lanes b) { return {a.low * b.low, a.high * b.high}; }
  friend Lanes operator/(Lanes a, Lanes b) { return {a.low / b.low, a.high / b.high}; }
  friend Lanes Min(Lanes a, Lanes b) {
    return {a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
  }
  friend Lanes Max(Lanes a, Lanes b) {
    return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  Lanes& operator+=(Lanes other) { return *this = *this + other; }
  Lanes& operator*=(Lanes other) { return *this = *this * other; }

  void Transfer(Archive& archive) { archive.Raw(this, sizeof *this); }

  Half low{};
  Half high{};
};

}  // namespace playvane
