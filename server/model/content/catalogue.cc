#include "server/model/content/catalogue.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace playvane {
namespace {

// An item is on trial until a usual one would have been taken this often in its place.
constexpr float kTrialTakings = 10;
// What further offers of a type add to its pull, beside the strongest.
constexpr float kFurtherPull = 0.25F;

uint32_t IdOf(const ContentItem& item) { return item.rule.id; }

}  // namespace

Catalogue::Catalogue(std::vector<ContentItem> items, Appeals appeals)
    : items_(std::move(items)), appeals_(std::move(appeals)) {
  std::ranges::sort(items_, {}, IdOf);
  for (ContentItem& item : items_) {
    const Appeals::Evidence evidence = appeals_.Of(item.rule.id);
    item.appeal = appeals_.Mean(evidence);
    item.doubt = item.appeal / std::sqrt(evidence.taken + appeals_.strength);
    item.on_trial = evidence.expected < kTrialTakings;
  }
}

const ContentItem* Catalogue::Find(uint32_t id) const {
  const auto it = std::ranges::lower_bound(items_, id, {}, IdOf);
  return it != items_.end() && it->rule.id == id ? &*it : nullptr;
}

Slate Catalogue::SlateOf(std::span<const uint32_t> ids, TypeSet available) const {
  Slate slate;
  std::array<float, kMaxTypes> strongest{};
  std::array<float, kMaxTypes> all{};
  for (const int type : Each(available)) strongest[type] = all[type] = 1;
  for (const uint32_t id : ids) {
    const ContentItem* item = Find(id);
    if (item == nullptr || std::ranges::count(slate.items, id, &Slate::Item::id) > 0) continue;
    slate.items.push_back({id});
    for (const auto& [type, weight] : item->parts) {
      slate.types |= Only(type);
      strongest[type] = std::max(strongest[type], weight * item->appeal);
      all[type] += weight * item->appeal;
    }
  }
  for (const int type : Each(slate.types))
    slate.pulls.Set(type, strongest[type] + kFurtherPull * (all[type] - strongest[type]));
  return slate;
}

}  // namespace playvane
