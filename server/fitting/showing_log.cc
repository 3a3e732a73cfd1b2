#include "server/fitting/showing_log.h"

#include <algorithm>

#include "server/players/scenes.h"

namespace playvane {

void ShowingLog::Add(Id session, const Event& event, const Edition& edition, Player& player,
                     bool kept) {
  const Catalogue* catalogue = edition.rules().content.get();
  if (catalogue == nullptr) return;
  if (event.kind == Event::Kind::kScene || event.kind == Event::Kind::kLost) open_.erase(session);
  if (event.content.empty()) return;
  if (event.kind == Event::Kind::kAction) {
    const auto open = open_.find(session);
    if (open == open_.end()) return;
    auto& items = showings_[open->second].items;
    auto* item = std::ranges::find(items, event.content[0].symbol, &Showing::Item::id);
    if (item == items.end() || item->taken) return;
    item->taken = true;
    if (event.forced) items.erase(item);
    return;
  }
  const Slate slate = SceneOf(event, edition).slate;
  if (!kept || slate.items.empty()) return;
  std::vector<double> shares;
  player.Read(edition,
              [&](const PlayerModel& model) { shares = model.Leanings(edition.rules()).shares; });
  open_[session] = showings_.size();
  Showing& showing = showings_.emplace_back();
  const ContentHistory& history = player.facts().content;
  showing.number = history.slates();
  const auto taste_of = [&](const ContentItem::Part& part) {
    return part.weight * shares[part.type];
  };
  for (const Slate::Item& shown : slate.items) {
    const ContentItem& item = *catalogue->Find(shown.id);
    showing.items.push_back({.id = shown.id,
                             .taste = static_cast<float>(item.Blend(shares)),
                             .type = std::ranges::max(item.parts, {}, taste_of).type,
                             .familiarity = history.FamiliarityOf(shown.id)});
  }
}

}  // namespace playvane
