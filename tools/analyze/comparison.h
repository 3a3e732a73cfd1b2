// What a second definition would have changed.
#pragma once

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/findings.h"
#include "tools/analyze/log_model.h"

namespace playvane {

// `second`, ready to be compared with `first`. A type that differs from one of the first's only in
// letter case takes its spelling. As on a server, it keeps the first's profile if it has none.
v1::PutGameRequest InTermsOf(const v1::PutGameRequest& first, v1::PutGameRequest second);

// For two models of one log. The file's name is left for the caller.
analysis::v1::Comparison Compare(const LogModel& first, const Verdicts& first_verdicts,
                                 const LogModel& second, const Verdicts& second_verdicts);

// Sets `alarms`, `shared`, `median_delay`, `gained` and `lost`. Both lists are ordered as
// Verdicts::alarms is.
analysis::v1::Comparison PairAlarms(const Findings& first, const Findings& second);

}  // namespace playvane
