#pragma once

#include "tools/analyze/findings.h"
#include "tools/analyze/ranked_types.h"

namespace playvane {

// By the calendar if the log has dates, and otherwise by how far each player had got.
analysis::v1::MixOverTime CountMixOverTime(const ActionLog& log, const RankedTypes& types,
                                           const Findings& alarms);

}  // namespace playvane
