// The model's view of play. An action type is a slot: a number below kMaxTypes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/archive.h"

namespace playvane {

inline constexpr int kMaxTypes = 64;
// Any action that is not a preference. It also stands for "no type".
inline constexpr int kNeutral = kMaxTypes;

// One bit for each slot.
using TypeSet = uint64_t;

constexpr bool IsTypeOrNeutral(int type) { return type >= 0 && type <= kNeutral; }
constexpr TypeSet Only(int type) { return type < kMaxTypes ? TypeSet{1} << type : 0; }
constexpr bool Has(TypeSet types, int type) { return (types & Only(type)) != 0; }

// for (int type : Each(types))
class Each {
 public:
  constexpr explicit Each(TypeSet types) : types_(types) {}
  constexpr Each begin() const { return *this; }
  constexpr static Each end() { return Each(0); }
  constexpr int operator*() const { return std::countr_zero(types_); }
  constexpr void operator++() { types_ &= types_ - 1; }
  constexpr bool operator==(const Each&) const = default;

 private:
  TypeSet types_;
};

// A factor on each type's weight, from how much of it is on offer. Each is one of eight levels, so
// that a Choice stays small.
class Pulls {
 public:
  float of(int type) const {
    return kLevels[(bits_[0] >> type & 1) | (bits_[1] >> type & 1) << 1 |
                   (bits_[2] >> type & 1) << 2];
  }
  // Takes the nearest level. Call it once for each type at most.
  void Set(int type, float pull) {
    const auto ratio = [&](float level) { return std::max(level / pull, pull / level); };
    const auto level = std::ranges::min_element(kLevels, {}, ratio) - kLevels.begin();
    for (size_t bit = 0; bit < bits_.size(); ++bit)
      bits_[bit] |= (level >> bit & 1) != 0 ? Only(type) : 0;
  }
  // Whether every factor is 1.
  bool even() const { return (bits_[0] | bits_[1] | bits_[2]) == 0; }

  void Transfer(Archive& archive) { archive(bits_[0], bits_[1], bits_[2]); }

 private:
  static constexpr std::array<float, 8> kLevels = {1, 0.1F, 0.22F, 0.42F, 0.68F, 1.5F, 2.3F, 4};

  std::array<TypeSet, 3> bits_{};
};

// What a player can choose from.
struct Offer {
  TypeSet types = 0;
  // If false, `types` holds only the distractions, and anything else may be there too.
  bool known = false;
  // Those of `types` that a distraction offers.
  TypeSet placed = 0;
  Pulls pulls;
};

// One action, with what it was chosen from.
struct Choice {
  // Those of `types` that it was chosen among. An attempt at something that was not on offer shows
  // intent, so it counts as a choice.
  TypeSet Among(TypeSet types) const {
    return offer.known ? types & (offer.types | Only(type)) : types;
  }

  int type = kNeutral;
  Offer offer;
  uint32_t location = 0;  // Zero is unknown.
};

}  // namespace playvane
