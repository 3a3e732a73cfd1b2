#pragma once

#include <cstring>

#include "base/archive.h"

namespace playvane {

// Eight numbers that are updated side by side. The compiler's vector type gives the same result on
// every processor, since no operation reorders a sum.
struct Floats8 {
  static constexpr int kCount = 8;
  // The width that every 64-bit processor has.
  using Half = float __attribute__((vector_size(16)));

  Floats8() = default;
  // Implicit, so that formulas can mix these and plain numbers.
  constexpr Floats8(float x) : low{x, x, x, x}, high(low) {}
  constexpr Floats8(Half first, Half second) : low(first), high(second) {}
  constexpr Floats8(float a, float b, float c, float d, float e, float f, float g, float h)
      : low{a, b, c, d}, high{e, f, g, h} {}

  static Floats8 Load(const float* from) {
    Floats8 floats;
    std::memcpy(&floats.low, from, sizeof(Half));
    std::memcpy(&floats.high, from + 4, sizeof(Half));
    return floats;
  }
  void Store(float* to) const { std::memcpy(to, this, sizeof *this); }

  float operator[](int index) const {
    float value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(this) + index * sizeof value, sizeof value);
    return value;
  }
  void Set(int index, float value) {
    std::memcpy(reinterpret_cast<char*>(this) + index * sizeof value, &value, sizeof value);
  }
  float Sum() const {
    const Half pairs = low + high;
    return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
  }

  friend Floats8 operator+(Floats8 a, Floats8 b) { return {a.low + b.low, a.high + b.high}; }
  friend Floats8 operator-(Floats8 a, Floats8 b) { return {a.low - b.low, a.high - b.high}; }
  friend Floats8 operator*(Floats8 a, Floats8 b) { return {a.low * b.low, a.high * b.high}; }
  friend Floats8 operator/(Floats8 a, Floats8 b) { return {a.low / b.low, a.high / b.high}; }
  friend Floats8 Min(Floats8 a, Floats8 b) {
    return {a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
  }
  friend Floats8 Max(Floats8 a, Floats8 b) {
    return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  Floats8& operator+=(Floats8 other) { return *this = *this + other; }
  Floats8& operator*=(Floats8 other) { return *this = *this * other; }

  void Transfer(Archive& archive) { archive.Raw(this, sizeof *this); }

  Half low{};
  Half high{};
};

}  // namespace playvane
