// How much players take to each item of content, beyond what their tastes explain.
#pragma once

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "server/model/content/history.h"
#include "server/model/content/wear.h"

namespace playvane {

// Appeals have a gamma prior with a mean of 1. The default is what a game has before any fit.
struct Appeals {
  struct Evidence {
    float taken = 0;
    float expected = 0;  // How often an item with an appeal of 1 would have been taken.
  };

  Evidence Of(uint32_t id) const {
    const auto it = items.find(id);
    return it != items.end() ? it->second : Evidence();
  }
  float Mean(const Evidence& evidence) const;

  absl::flat_hash_map<uint32_t, Evidence> items;
  float strength = 4;  // The prior's shape.
  Wear wear;
};

// One slate, as one player met it.
struct Showing {
  struct Item {
    uint32_t id = 0;
    float taste = 0;  // The player's share for its types, as estimated beforehand.
    int type = 0;     // The one that makes up most of that.
    Familiarity familiarity;
    bool taken = false;
  };

  absl::InlinedVector<Item, 4> items;
  uint32_t number = 0;  // Counts the player's slates.
};

// A player takes an item, or none, in proportion to taste times appeal times wear. Each player's
// showings must be together and in order. What `earlier` knew of an item counts for a little less
// each time, and only as far as `showings` say less.
Appeals FitAppeals(std::span<const Showing> showings, const Appeals& earlier);

}  // namespace playvane
