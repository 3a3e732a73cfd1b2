// The model's view of play. An action type is a slot: a number below kMaxTypes.
#pragma once

#include <bit>
#include <cstdint>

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

// What a player can choose from.
struct Offer {
  TypeSet types = 0;
  // If false, `types` holds only the distractions, and anything else may be there too.
  bool known = false;
  // Those of `types` that a distraction offers.
  TypeSet placed = 0;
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
