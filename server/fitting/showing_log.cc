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
  for (const Slate::Item& item : slate.items) {
    showing.items.push_back({.id = item.id,
                             .taste = static_cast<float>(catalogue->Find(item.id)->Blend(shares)),
                             .familiarity = player.facts().content.FamiliarityOf(item.id)});
  }
}

}  // namespace playvane
