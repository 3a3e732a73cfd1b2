#include "server/players/scenes.h"

#include "server/games/limits.h"
#include "server/players/decision_token.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

// Adds a defined distraction that `scene` lacks. Returns its symbol, or zero if it adds none.
uint32_t AddDistraction(const std::string& id, const Edition& edition, Scene& scene) {
  const uint32_t symbol = edition.DistractionSymbol(id);
  if (symbol == 0 || scene.Holds(symbol) || scene.placed.size() >= limits::kNamesPerScene) return 0;
  scene.placed.push_back({symbol, edition.Slot(symbol)});
  return symbol;
}

}  // namespace

Scene SceneOf(const Event& event, const Edition& edition) {
  Scene scene{.location = event.location.symbol};
  scene.available.known = !event.available.empty();
  for (const Name& type : event.available) scene.available.types |= Only(edition.Slot(type.symbol));
  for (const Name& distraction : event.placed) {
    const int type = edition.Slot(distraction.symbol);
    if (type != kNeutral) scene.placed.push_back({distraction.symbol, type});
  }
  if (!event.content.empty() && edition.rules().content != nullptr) {
    absl::InlinedVector<uint32_t, 8> ids;
    for (const Name& item : event.content) ids.push_back(item.symbol);
    scene.slate = edition.rules().content->SlateOf(ids, scene.available.types);
  }
  scene.paused = event.waited;
  if (event.detail.empty()) return scene;
  // Most scenes have a token, so the message is kept for its memory.
  thread_local v1::Event detail;
  detail.mutable_scene()->Clear();
  detail.MergeFromString(event.detail);
  scene.excused = detail.scene().decision_timed_out() || !detail.scene().failed().empty();
  scene.personalized = OpenRanking(detail.scene().rank_token()) == v1::RANK_BASIS_PLAYER;
  for (const std::string& id : detail.scene().placed_for_others()) {
    if (const uint32_t symbol = AddDistraction(id, edition, scene)) scene.shared.push_back(symbol);
  }
  return scene;
}

void ChangeOffer(const v1::OfferChange& change, const Edition& edition, Scene& scene) {
  const auto only = [&](const std::string& type) {
    return Only(edition.Slot(edition.TypeSymbol(type)));
  };
  Offer& available = scene.available;
  // Where nothing was known, anything might have been on offer.
  if (!available.known && !change.withdraw().empty()) available = {edition.rules().active, true};
  for (const std::string& type : change.withdraw()) available.types &= ~only(type);
  if (available.known) {
    for (const std::string& type : change.add()) available.types |= only(type);
    scene.free_arms &= available.types;
  }
  for (const std::string& id : change.gone()) scene.Use(edition.DistractionSymbol(id));
  for (const std::string& id : change.placed()) AddDistraction(id, edition, scene);
}

}  // namespace playvane
