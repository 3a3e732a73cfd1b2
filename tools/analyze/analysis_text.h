#pragma once

#include <string>

#include "playvane/analysis/v1/analysis.pb.h"

namespace playvane {

// What `playvane analyze` prints by default. It is fit for a terminal.
std::string AnalysisText(const analysis::v1::Analysis& analysis);

// The count of bad rows and a line for each example. Empty if there are none.
std::string BadRowsText(const analysis::v1::Analysis& analysis);

}  // namespace playvane
