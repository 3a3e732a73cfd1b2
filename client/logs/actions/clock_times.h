#pragma once

#include "absl/status/status.h"
#include "client/logs/action_log.h"

namespace playvane {

// For times such as 18:05:10, which have no date. Adds a day to them where a session runs past
// midnight. The actions must be in the files' order, whether that is oldest or newest first. Fails,
// naming the line, if the order of a session's rows depends on days that the log does not give.
absl::Status CountMidnights(ActionLog& log);

}  // namespace playvane
