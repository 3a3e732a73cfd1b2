#include "server/dashboard/report_page.h"

#include "absl/strings/str_replace.h"
#include "server/dashboard/report_template.h"

namespace playvane {

std::string ReportPage(std::string_view report_json) {
  // Only "<" can end a script element or change how it is parsed. JSON has it only inside strings,
  // where the escape means the same.
  const std::string data = absl::StrReplaceAll(
      absl::string_view(report_json.data(), report_json.size()), {{"<", "\\u003c"}});
  std::string page(ReportTemplate());
  page.replace(page.find(kReportDataMark), kReportDataMark.size(), data);
  return page;
}

}  // namespace playvane
