// Exports and lists as flat rows. An export has the same fields in both formats.
#pragma once

#include <string>
#include <vector>

#include "playvane/v1/ops_service.pb.h"

namespace playvane {

// The first line of a CSV export, without its line break.
std::string ExportHeader(v1::ExportKind kind);

// One CSV record or one JSON object for each thing in the page, each with a line break.
std::string ExportLines(const v1::ExportResponse& page, bool csv);

// The same for a page of a list as CSV. Shifts have an export's columns, and players have those of
// models and some more. Text that a spreadsheet would alter, such as 007, is guarded too.
std::vector<std::string> CsvRows(const v1::ListPlayersResponse& page, bool with_header);
std::vector<std::string> CsvRows(const v1::ListSessionsResponse& page, bool with_header);
std::vector<std::string> CsvRows(const v1::ListShiftsResponse& page, bool with_header);

}  // namespace playvane
