// The report's page before its data goes in, as bundled into the program.
#pragma once

#include <string_view>

namespace playvane {

// Where src/report/index.html takes the data: inside a script element that holds JSON.
inline constexpr std::string_view kReportDataMark = R"("@report@")";

// The page, with its code and style inside. It holds kReportDataMark once.
std::string_view ReportTemplate();

}  // namespace playvane
