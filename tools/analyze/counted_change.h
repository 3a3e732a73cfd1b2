// Counts what the log itself holds around each alarm.
#pragma once

#include "tools/analyze/findings.h"
#include "tools/analyze/ranked_types.h"

namespace playvane {

// Sets `counted` in each of `alarms`, which are all of them, in the order of Verdicts::alarms.
void CountChanges(const ActionLog& log, const RankedTypes& types, Findings& alarms);

}  // namespace playvane
