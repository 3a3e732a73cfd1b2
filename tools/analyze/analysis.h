// Sums up what the engine made of a log.
#pragma once

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/findings.h"
#include "tools/analyze/log_model.h"

namespace playvane {

// Everything but the comparison and the prediction.
analysis::v1::Analysis Summarize(const LogModel& model, const Verdicts& verdicts);

}  // namespace playvane
