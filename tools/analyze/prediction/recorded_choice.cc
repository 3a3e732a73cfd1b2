#include "tools/analyze/prediction/recorded_choice.h"

namespace playvane {

TypeSymbols SymbolsOf(const Edition& edition) {
  TypeSymbols symbols{};
  for (const int type : Each(edition.rules().active)) symbols.at(type) = edition.SlotSymbol(type);
  return symbols;
}

Event SceneOffering(const Offer& offer, uint32_t location, const TypeSymbols& symbols) {
  Event scene{.kind = Event::Kind::kScene, .location = {.symbol = location}};
  for (const int type : Each(offer.types)) scene.available.push_back({.symbol = symbols[type]});
  if (offer.known && scene.available.empty())
    scene.available.push_back({.symbol = symbols[kNeutral]});
  return scene;
}

void ReplayChoice(const Choice& choice, const TypeSymbols& symbols, const Edition& edition,
                  Id session, ScratchPlayer& player) {
  const Scene& now = player.SessionWith(session).scene;
  if (choice.location != now.location || choice.offer.types != now.available.types ||
      choice.offer.known != now.available.known) {
    player.Apply(session, SceneOffering(choice.offer, choice.location, symbols), edition);
  }
  player.Apply(session, {.type = {.symbol = symbols[choice.type]}}, edition);
}

}  // namespace playvane
