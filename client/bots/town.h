#pragma once

#include "client/bots/world.h"

namespace playvane::bots {

// The town of Vinogradov (2024), as town.txtpb describes it. Thread-safe.
const World& Town();

}  // namespace playvane::bots
