#pragma once

#include "playvane/v1/ops_service.pb.h"
#include "server/games/edition.h"

namespace playvane {

// Sets a confirmed shift's `from_style` and `to_style`, from its shares and its favourites, which
// have their present names. An end that speaks only of types that are gone has no style.
void SetStyles(const Edition& edition, v1::Shift& shift);

}  // namespace playvane
