// Streams the rows of a CSV or TSV log, in the file's order and in constant memory.
#pragma once

#include <cstdint>
#include <istream>
#include <string>

#include "absl/status/status.h"
#include "client/replay/exported_event.h"
#include "client/replay/log_columns.h"

namespace playvane {

// A row's cells by role, as UTF-8 text. A role without a column is empty.
struct LogRow {
  // Where the row starts, counting from 1.
  uint64_t line;
  const std::string& player;
  const std::string& session;
  const std::string& action;
  const std::string& order;
  const std::string& time;
  const std::string& location;
};

class LogRowSink {
 public:
  virtual ~LogRowSink() = default;

  // Called once, before any row, unless the file is an export.
  virtual void OnColumns(const LogColumns& columns) = 0;
  // The cells are valid during the call.
  virtual void OnRow(const LogRow& row) = 0;
  // Takes the place of OnRow for a file that `playvane export events` wrote.
  virtual void OnExported(uint64_t line, ExportedEvent event) = 0;
  // A row that cannot be used. Reading goes on.
  virtual void OnBadRow(uint64_t line, const std::string& cause) = 0;
};

// The header is the first line that names the required columns, with commas, semicolons, tabs or
// bars between them. Lines above it, blank rows and repeats of it are skipped. Fails, naming the
// line and the cause, if there is no such header or the quoting is broken. An export, in either
// format, is known by its fields, and `choices` do not apply to it.
absl::Status ReadLogRows(std::istream& input, const ColumnChoices& choices, LogRowSink& sink);

}  // namespace playvane
