// A whole log in memory, as each player's actions in order. It takes 32 bytes a row.
#pragma once

#include <cstdint>
#include <istream>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/replay/exported_event.h"
#include "client/replay/log_columns.h"

namespace playvane {

struct LoggedAction {
  static constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();

  // Indexes into the ActionLog's lists of names.
  uint32_t session = 0;
  uint32_t type = 0;
  uint32_t location = 0;
  // Where the row starts in the file.
  uint32_t line = 0;
  // The order column's value, or 0.
  int64_t order = 0;
  // As LogTime::micros.
  int64_t time = kNoTime;
};

struct PlayerLog {
  // The session's id where the log names no players.
  std::string id;
  std::vector<LoggedAction> actions;
};

struct ActionLog {
  // The columns that were used.
  LogColumns columns;
  // In order of id.
  std::vector<PlayerLog> players;
  // Names, in no particular order. Without a column, the only session or location is "".
  std::vector<std::string> sessions;
  std::vector<std::string> types;
  std::vector<std::string> locations;
  // Whether the actions' times count from 1970.
  bool has_dates = false;

  // If the file is an export: all its events, by player and then in order. `players` then has only
  // the actions, and `rows` leaves out what was rejected or lost.
  std::vector<ExportedEvent> exported;

  uint64_t rows = 0;
  // Rows that were left out. The first few are described, each with its line and cause.
  uint64_t bad_rows = 0;
  std::vector<std::string> bad_row_examples;
  // What the user should know about how the log was read.
  std::vector<std::string> notes;
};

// Reads a log with ReadLogRows, and orders it with OrderActions. A column that is empty in every
// row counts as absent. Bad rows are counted, and are not an error.
absl::StatusOr<ActionLog> ReadActionLog(std::istream& input, const ColumnChoices& choices);

// The log's types, most used first. Equals go by name, descending, which puts lower case first.
std::vector<std::string> TypesByUse(const ActionLog& log);

}  // namespace playvane
