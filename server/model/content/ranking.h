// Chooses a slate of content.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/model/content/catalogue.h"
#include "server/model/content/history.h"
#include "server/model/estimate.h"
#include "server/model/policies/rotation.h"

namespace playvane {

// Someone who will choose from the slate.
struct Viewer {
  Leaning leaning;
  const ContentHistory* history = nullptr;  // Null for a player who has met nothing.
  uint64_t seed = 0;                        // Breaks ties, and picks the items that they try.
};

// The taste of the typical player.
Leaning PopulationLeaning(const Rules& rules);

struct SlateRequest {
  size_t count = 0;
  uint32_t pool = 0;  // Zero is any.
  Restriction restriction;
  TypeSet available = 0;  // What the scene offers by itself.
};

// `score` is (taste + doubt) * appeal * freshness * variety.
struct RankedItem {
  const ContentItem* item = nullptr;
  double score = 0;
  double taste = 0;
  double doubt = 0;
  double appeal = 0;
  double freshness = 0;
  double variety = 0;
};

// Best first. Each item is the one that adds most to those before it, for `viewers` on average, of
// whom there must be one at least. The same arguments give the same slate.
std::vector<RankedItem> RankContent(const Catalogue& catalogue, std::span<const Viewer> viewers,
                                    const SlateRequest& request);

}  // namespace playvane
