#pragma once

#include <cstdint>

#include "client/logs/action_log.h"

namespace playvane {

// Sets each action's play time from its time, and ActionLog::has_play_time, once the actions are in
// order. One millisecond is `per_ms` of LoggedAction::time. Times that are no finer than hours say
// nothing of how play was spent, and are left alone.
void SetPlayTimes(ActionLog& log, int64_t per_ms);

// Gives a row without a session that of the player's row before it, unless half an hour lies
// between them. The actions must be in order.
void FillInSessions(ActionLog& log);

}  // namespace playvane
