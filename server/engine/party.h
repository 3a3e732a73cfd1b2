// One decision, or one ranking, for the players who share a room.
#pragma once

#include <functional>

#include "playvane/v1/game_service.pb.h"
#include "server/engine/engine.h"
#include "server/engine/registry/game_registry.h"

namespace playvane {

using SoloDecider = std::function<void(v1::DecideRequest, Reply<v1::DecideResponse>)>;

// How to reach the server that holds a member. They stand for the Engine's calls of these names.
struct MemberCalls {
  SoloDecider decide_for_member;
  SoloDecider give_back_turn;
};

// Asks about each member alone, and shares the scene's slots between them. `game` must last until
// the reply.
void DecideForParty(v1::DecideRequest request, std::shared_ptr<Game> game, MemberCalls calls,
                    Reply<v1::DecideResponse> reply);

// Asks about each member, and ranks for them all together.
void RankForParty(v1::RankRequest request, std::shared_ptr<Game> game, const MemberAsker& ask,
                  Reply<v1::RankResponse> reply);

}  // namespace playvane
