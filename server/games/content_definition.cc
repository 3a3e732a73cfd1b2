#include "server/games/content_definition.h"

#include <algorithm>
#include <utility>

namespace playvane {
namespace {

// Heaviest first, and in an order that does not depend on the map's.
auto PartsOf(const v1::Content& content, absl::FunctionRef<int(const std::string&)> slot_of) {
  decltype(ContentItem::parts) parts;
  double most = 0;
  for (const auto& [type, weight] : content.types()) most = std::max(most, weight);
  // A trace of a type does not put it on offer.
  constexpr double kLeastPart = 1e-3;
  for (const auto& [type, weight] : content.types()) {
    if (weight / most >= kLeastPart)
      parts.push_back({slot_of(type), static_cast<float>(weight / most)});
  }
  std::ranges::sort(parts, {}, [](const auto& part) { return std::pair(-part.weight, part.type); });
  float total = 0;
  for (const auto& part : parts) total += part.weight;
  for (auto& part : parts) part.weight /= total;
  return parts;
}

}  // namespace

std::vector<uint32_t> SortedLocations(const google::protobuf::RepeatedPtrField<std::string>& names,
                                      Vocabulary& vocabulary) {
  std::vector<uint32_t> locations;
  for (const std::string& name : names) {
    locations.push_back(vocabulary.Define(NameKind::kLocation, name));
  }
  std::ranges::sort(locations);
  return locations;
}

std::shared_ptr<const Catalogue> ContentNames::Compile(
    const v1::Game& game, const v1::ContentProfile& profile,
    absl::FunctionRef<int(const std::string&)> slot_of, Vocabulary& vocabulary) {
  if (game.content().empty()) return nullptr;
  std::vector<ContentItem> items;
  Appeals appeals;
  if (profile.strength() > 0) appeals.strength = profile.strength();
  std::ranges::copy(profile.wear(), appeals.wear.levels.begin());
  for (const v1::Content& content : game.content()) {
    const uint32_t symbol = symbols_[content.id()] =
        vocabulary.Define(NameKind::kContent, content.id());
    ContentItem item{.parts = PartsOf(content, slot_of),
                     .index = static_cast<uint32_t>(items.size()),
                     .disabled = content.disabled()};
    item.rule = {.id = symbol,
                 .type = item.parts.front().type,
                 .only_in = SortedLocations(content.only_in(), vocabulary),
                 .never_in = SortedLocations(content.never_in(), vocabulary)};
    if (!content.pool().empty())
      item.pool = pools_.try_emplace(content.pool(), pools_.size() + 1).first->second;
    items.push_back(std::move(item));
    if (const auto it = profile.items().find(content.id()); it != profile.items().end())
      appeals.items[symbol] = {it->second.taken(), it->second.expected()};
  }
  return std::make_shared<const Catalogue>(std::move(items), std::move(appeals));
}

v1::ContentProfile ContentNames::Describe(const Appeals& appeals) const {
  v1::ContentProfile profile;
  profile.set_strength(appeals.strength);
  profile.mutable_wear()->Add(appeals.wear.levels.begin(), appeals.wear.levels.end());
  for (const auto& [id, symbol] : symbols_) {
    const Appeals::Evidence evidence = appeals.Of(symbol);
    if (evidence.expected == 0) continue;
    v1::Appeal& appeal = (*profile.mutable_items())[id];
    appeal.set_taken(evidence.taken);
    appeal.set_expected(evidence.expected);
  }
  return profile;
}

}  // namespace playvane
