// Sums up what the engine made of a log.
#pragma once

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/findings.h"
#include "tools/analyze/log_model.h"

namespace playvane {

// Everything but the comparison.
analysis::v1::Analysis Summarize(const LogModel& model, const Verdicts& verdicts);

// What `second` changes, for two models of one log. The file's name is left for the caller.
analysis::v1::Comparison Compare(const LogModel& first, const Verdicts& first_verdicts,
                                 const LogModel& second, const Verdicts& second_verdicts);

// Cuts `analysis` to a page's size, and adds timelines.
analysis::v1::Report ReportOf(const LogModel& model, analysis::v1::Analysis analysis);

}  // namespace playvane
