#pragma once

#include "tools/analyze/findings.h"
#include "tools/analyze/ranked_types.h"

namespace playvane {

// Sets `styles`.
void CountStyles(const ActionLog& log, const RankedTypes& types, const Verdicts& verdicts,
                 analysis::v1::Analysis& analysis);

}  // namespace playvane
