#pragma once

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/log_model.h"

namespace playvane {

// Cuts `analysis` to a page's size, and charts every alarm that is left. `second` is the model that
// was compared, or null.
analysis::v1::Report ReportOf(const LogModel& model, const LogModel* second,
                              analysis::v1::Analysis analysis);

}  // namespace playvane
