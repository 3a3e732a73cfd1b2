#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace playvane {

// A factor on the appeal of an item that a player has met, by how often they have lately taken it.
// It is straight between its levels, which are at 0, 1, 2, 4 and 8 takes, and flat beyond.
struct Wear {
  static constexpr size_t kLevels = 5;

  // `beyond` is the share of the way from the level `below` to the next.
  struct Place {
    size_t below = 0;
    float beyond = 0;
  };

  static Place PlaceOf(float takes) {
    constexpr std::array<float, kLevels - 1> kInverseGaps = {1, 1, 0.5F, 0.25F};
    takes = std::min(takes, 7.999F);
    const size_t below = std::bit_width(static_cast<unsigned>(takes));
    return {below, takes * kInverseGaps[below] - (below > 0 ? 1.0F : 0.0F)};
  }
  float At(Place place) const {
    return levels[place.below] + place.beyond * (levels[place.below + 1] - levels[place.below]);
  }
  float After(float takes) const { return At(PlaceOf(takes)); }

  std::array<float, kLevels> levels = {0.9F, 0.6F, 0.4F, 0.25F, 0.15F};
};

}  // namespace playvane
