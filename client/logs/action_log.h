// A whole log in memory, as each player's actions in order. It takes 40 bytes a row.
#pragma once

#include <array>
#include <cstdint>
#include <istream>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/logs/exported_event.h"
#include "client/logs/log_columns.h"
#include "client/logs/type_edits.h"

namespace playvane {

struct LoggedAction {
  static constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();

  // Indexes into the ActionLog's lists of names.
  uint32_t session = 0;
  uint32_t type = 0;
  uint32_t location = 0;
  uint32_t offer : 31 = 0;
  // Whether the log says what was on offer, and this row is its session's first or differs from the
  // session's last in offer or location. In an export, whether a scene event came just before.
  bool starts_scene : 1 = false;
  // Where the row starts, counting on through all the files. PlaceOfLine gives the file's own line.
  uint32_t line = 0;
  // Since the session's first row, if the log has play time. It starts again after 49 days.
  uint32_t play_time_ms = 0;
  // The order column's value, or 0.
  int64_t order = 0;
  // As LogTime::micros.
  int64_t time = kNoTime;
};

// The events that a row stands for, in order. Replays, `analyze` and the lab all go by it.
enum class RowEvent : uint8_t { kScene, kAction };
inline std::span<const RowEvent> EventsOfRow(const LoggedAction& row) {
  static constexpr std::array kEvents = {RowEvent::kScene, RowEvent::kAction};
  return std::span(kEvents).subspan(row.starts_scene ? 0 : 1);
}

struct PlayerLog {
  // The session's id where the log names no players.
  std::string id;
  std::vector<LoggedAction> actions;
};

struct ActionLog {
  // As they were given, with "standard input" for "-" and "a.zip/b.csv" for an entry.
  std::vector<std::string> files;
  // For each file, the last LoggedAction::line before it.
  std::vector<uint64_t> lines_before;
  // From a role's name to the column or path that was used. Where files differ, their names are
  // joined with " or ". Empty for an export.
  std::map<std::string, std::string> columns_taken;
  // In order of id.
  std::vector<PlayerLog> players;
  // Names, in no particular order. Without a column, the only session or location is "".
  std::vector<std::string> sessions;
  std::vector<std::string> types;
  std::vector<std::string> locations;
  // Sets of types, each sorted and spelled as in `types`, though a type that nobody chose is only
  // here. The first is empty, and means unknown.
  std::vector<std::vector<std::string>> offers = {{}};
  // Whether the actions' times count from 1970.
  bool has_dates = false;
  // Whether the actions have play times. An export's are in its events.
  bool has_play_time = false;

  // If the file is an export: all its events, by player and then in order. `players` then has only
  // the actions, and `rows` leaves out what was rejected or lost.
  std::vector<ExportedEvent> exported;

  uint64_t rows = 0;
  // How many actions start a scene.
  uint64_t scenes = 0;
  // Rows that were in the files twice, and count once.
  uint64_t repeated_rows = 0;
  // Rows that were left out. The first few are described, each with its line and cause.
  uint64_t bad_rows = 0;
  std::vector<std::string> bad_row_examples;
  // What the user should know about how the log was read.
  std::vector<std::string> notes;
};

struct LogOptions {
  ColumnChoices columns;
  TypeEdits types;
  MissingMarkers markers;
  // Whether times become play time.
  bool play_time = true;
  // What the user ran, quoted for a shell. Messages offer it with the flags that they advise.
  std::string command;
  // Of files without a byte-order mark, as iconv names it. Empty means UTF-8.
  std::string encoding;
};

// Reads files as one log with ReadLogRows, and orders it with OrderActions. The path "-" is
// standard input. Bad rows are counted, and are not an error. A long read shows its Progress.
absl::StatusOr<ActionLog> ReadActionLogFiles(const std::vector<std::string>& paths,
                                             const LogOptions& options);
// The same for one file's bytes.
absl::StatusOr<ActionLog> ReadActionLog(std::istream& input, const LogOptions& options);

// What a game would have sent with the row's events.
inline std::optional<uint64_t> PlayTimeOf(const ActionLog& log, const LoggedAction& row) {
  return log.has_play_time ? std::optional<uint64_t>(row.play_time_ms) : std::nullopt;
}

// The index in `files` for a LoggedAction::line.
size_t FileOfLine(const ActionLog& log, uint64_t line);
// "line 7" for a LoggedAction::line, or "line 7 of b.csv" if the log has several files.
std::string PlaceOfLine(const ActionLog& log, uint64_t line);

// The log's types, most used first. Equals go by name, descending, which puts lower case first.
std::vector<std::string> TypesByUse(const ActionLog& log);

}  // namespace playvane
