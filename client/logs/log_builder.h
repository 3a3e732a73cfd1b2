// Checks the rows of a log's files, and gathers them into an ActionLog.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "client/logs/action_log.h"
#include "client/logs/actions/guests.h"
#include "client/logs/formats/log_input.h"
#include "client/logs/log_types.h"
#include "client/logs/log_values.h"
#include "client/logs/name_numbers.h"
#include "client/logs/row_batch.h"
#include "client/logs/staged_actions.h"
#include "client/logs/time_column.h"

namespace playvane {

class LogBuilder {
 public:
  // `options` must outlive it.
  explicit LogBuilder(const LogOptions& options);

  // Call it for each of the files in turn.
  absl::Status Read(const std::string& name, const LogInput& input);
  absl::StatusOr<ActionLog> Finish() &&;

 private:
  // Counts bad rows, and describes the first few. Lines are as LoggedAction::line.
  struct BadRows {
    void Add(uint64_t line, const std::string& cause);
    void Add(const BadRows& others);

    uint64_t count = 0;
    std::map<uint64_t, std::string> examples;
  };

  struct File {
    // A file has an order in every row or in none.
    bool has_order = false;
    ByRole<std::string> columns;
    // Columns that would have had the role, but are empty in every row.
    ByRole<std::string> unfilled;
    // The rows kept so far, which a later row can still prove bad. The causes are empty.
    BadRows kept;
    // Those of them that have no time that can be read.
    BadRows timeless;
    // Rows before this line were proved bad.
    uint64_t first_kept_line = 0;
    TimeColumn times;
    // The dates that have two meanings.
    BadRows ambiguous;
  };

  // A player's id that looks like a marker, in rows that have no device.
  struct MarkedPlayer {
    explicit MarkedPlayer(uint64_t line) : first_line(line) {}

    uint64_t first_line;
    uint64_t rows = 0;
    bool lacks_session = false;
  };

  void NoteColumns(const LogColumns& columns);
  void AddBatch(RowBatch& batch, const Vendor* vendor);
  // Returns why the row is bad, or nothing.
  std::string AddRow(uint64_t line, LogRow& row, const Vendor* vendor);
  void ClearMarkedPlayer(uint64_t line, LogRow& row, const Vendor* vendor);
  bool CheckOrderFilled(uint64_t line, const LogRow& row);
  bool IsRepeat(const LogRow& row);
  int64_t ReadTime(uint64_t line, std::string_view text);
  void ArrangeExport();
  void SettleColumns();
  absl::Status SettleTimes();
  // Why the times of the file with this number cannot be used, or nothing.
  std::string TimeFault(size_t number) const;
  bool FinishAction(LoggedAction& action) const;
  absl::Status CheckMarkedPlayers() const;
  absl::Status DealPlayers();
  // Fails if the action's column has one value and another could be meant.
  absl::Status CheckTypes();
  void NoteRowsLeftOut();
  void SettlePlayTime();

  const LogOptions& options_;
  ActionLog log_;
  std::vector<File> files_;
  uint64_t last_line_ = 0;
  LogPlayers players_;
  std::map<std::string, MarkedPlayer> marked_players_;
  // The rows that have only a session to tell their player by. The causes are empty.
  BadRows by_session_;
  absl::flat_hash_set<size_t> event_hashes_;
  std::vector<std::string> other_actions_;
  uint64_t actionless_rows_ = 0;
  NameNumbers sessions_;
  NameNumbers locations_;
  LogTypes types_;
  StagedActions actions_;
  BadRows bad_;
  bool uses_order_ = false;
  bool uses_times_ = false;
  TimeScale time_scale_ = TimeScale::kOrdinal;
  // Whether some date with slashes can only have the day first, or only the month.
  bool day_first_ = false;
  bool month_first_ = false;
};

}  // namespace playvane
