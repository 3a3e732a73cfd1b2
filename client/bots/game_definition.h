#pragma once

#include <string>

#include "client/bots/world.h"
#include "playvane/v1/game.pb.h"

namespace playvane::bots {

// What Playvane needs to know of a world, with the default detector and bandit. Types and
// distractions keep the world's order.
playvane::v1::Game DefineGame(const World& world, const std::string& id);

}  // namespace playvane::bots
