#pragma once

#include "client/logs/action_log.h"

namespace playvane {

// Drops what one file repeats of another, as daily and intraday exports do, where rows have only
// their dates to be told by. Each player's actions must be in order of time, and then of file.
void DropOverlaps(ActionLog& log);

}  // namespace playvane
