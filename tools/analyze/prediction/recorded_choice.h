// Turns a recorded choice back into events. A location's number stands for its symbol.
#pragma once

#include <array>
#include <cstdint>

#include "server/players/scratch_player.h"

namespace playvane {

// By slot, and then zero for kNeutral.
using TypeSymbols = std::array<uint32_t, kNeutral + 1>;
TypeSymbols SymbolsOf(const Edition& edition);

Event SceneOffering(const Offer& offer, uint32_t location, const TypeSymbols& symbols);

// Plays the choice, in a new scene if its location or offer is not the last one's.
void ReplayChoice(const Choice& choice, const TypeSymbols& symbols, const Edition& edition,
                  Id session, ScratchPlayer& player);

}  // namespace playvane
