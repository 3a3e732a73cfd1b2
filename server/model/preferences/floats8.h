#pragma once

#include <cmath>

#include "base/archive.h"

// Compiles a function, with all that it calls, once more for processors with AVX2.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define PV_WIDE_LANES [[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
#define PV_WIDE_LANES [[gnu::flatten]]
#endif

namespace playvane {

// Eight numbers that are updated side by side. The result is the same on every processor, since no
// operation reorders a sum.
class Floats8 {
 public:
  static constexpr int kCount = 8;

  // Undefined, as a float is, unless it is written Floats8().
  Floats8() = default;
  // Implicit, so that formulas can mix these and plain numbers.
  Floats8(float x) {
    // GCC makes one instruction of this in an AVX2 clone, and nine of the plain way.
    using Four [[gnu::vector_size(16)]] = float;
    const Four four = {x, x, x, x};
    lanes_ = __builtin_shufflevector(four, four, 0, 0, 0, 0, 0, 0, 0, 0);
  }
  constexpr Floats8(float a, float b, float c, float d, float e, float f, float g, float h)
      : lanes_{a, b, c, d, e, f, g, h} {}
  // Written out, so that it is passed in memory. Code with and without AVX2 would otherwise look
  // for it in different places.
  constexpr Floats8(const Floats8& other) : lanes_(other.lanes_) {}  // NOLINT(*-use-equals-default)
  Floats8& operator=(const Floats8&) = default;

  float operator[](int index) const { return lanes_[index]; }
  void Set(int index, float value) {
    constexpr Lanes kIndexes = {0, 1, 2, 3, 4, 5, 6, 7};
    lanes_ = kIndexes == static_cast<float>(index) ? value : lanes_;
  }
  float Sum() const {
    const auto four = __builtin_shufflevector(lanes_, lanes_, 0, 1, 2, 3) +
                      __builtin_shufflevector(lanes_, lanes_, 4, 5, 6, 7);
    return (four[0] + four[2]) + (four[1] + four[3]);
  }

  friend Floats8 operator+(Floats8 a, Floats8 b) { return Floats8(a.lanes_ + b.lanes_); }
  friend Floats8 operator-(Floats8 a, Floats8 b) { return Floats8(a.lanes_ - b.lanes_); }
  friend Floats8 operator*(Floats8 a, Floats8 b) { return Floats8(a.lanes_ * b.lanes_); }
  friend Floats8 operator/(Floats8 a, Floats8 b) { return Floats8(a.lanes_ / b.lanes_); }
  // `then` where a is greater than b, and `otherwise` elsewhere.
  friend Floats8 IfGreater(Floats8 a, Floats8 b, Floats8 then, Floats8 otherwise) {
    return Floats8(a.lanes_ > b.lanes_ ? then.lanes_ : otherwise.lanes_);
  }
  friend Floats8 Min(Floats8 a, Floats8 b) { return IfGreater(b, a, a, b); }
  friend Floats8 Max(Floats8 a, Floats8 b) { return IfGreater(a, b, a, b); }
  friend Floats8 Sqrt(Floats8 a) {
    for (int lane = 0; lane < kCount; ++lane) a.lanes_[lane] = std::sqrt(a.lanes_[lane]);
    return a;
  }
  Floats8& operator+=(Floats8 other) { return *this = *this + other; }
  Floats8& operator*=(Floats8 other) { return *this = *this * other; }

  void Transfer(Archive& archive) { archive.Raw(&lanes_, sizeof lanes_); }

 private:
  using Lanes [[gnu::vector_size(32), gnu::aligned(16)]] = float;
  constexpr explicit Floats8(const Lanes& lanes) : lanes_(lanes) {}

  Lanes lanes_;
};

}  // namespace playvane
