// The page that `playvane analyze --report` writes.
#pragma once

#include <string>
#include <string_view>

namespace playvane {

// Returns one HTML document that loads nothing else. `report_json` is the Protobuf JSON, with
// default values printed, of a playvane.analysis.v1.Report. Every string in it stays text.
std::string ReportPage(std::string_view report_json);

}  // namespace playvane
