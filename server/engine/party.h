// One decision for the players who share a room.
#pragma once

#include <functional>

#include "playvane/v1/game_service.pb.h"
#include "server/engine/catalog.h"
#include "server/engine/engine.h"

namespace playvane {

using SoloDecider = std::function<void(v1::DecideRequest, Reply<v1::DecideResponse>)>;

// Asks `decide` about each member alone, and shares the scene's slots between them. `game` must
// last until the reply.
void DecideForParty(v1::DecideRequest request, std::shared_ptr<Game> game,
                    const SoloDecider& decide, Reply<v1::DecideResponse> reply);

}  // namespace playvane
