#pragma once

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/replay/action_log.h"
#include "client/replay/printable.h"
#include "tools/cli/commands.h"

namespace playvane {

// The log that a command runs on, and its --column flag.
class LogArgument {
 public:
  // This must outlive the parsing of `command`. Returns the file's option, which is required.
  CLI::Option* AddTo(CLI::App& command) {
    CLI::Option* file = command.add_option("file", path_, "The log, with one action in each row")
                            ->required()
                            ->check(CLI::ExistingFile.description(""));
    command
        .add_option(
            "--column", columns_,
            "The column for player, session, action, order, time or location; no NAME for none")
        ->type_name("ROLE=NAME")
        ->default_str("")
        ->allow_extra_args(false)
        ->needs(file);
    return file;
  }

  // Leaving a bad row out would renumber the actions after it, so a log is read whole or not at
  // all. The error for bad rows ends with `consequence`, such as "nothing was sent".
  absl::StatusOr<ActionLog> ReadWhole(absl::string_view consequence) const {
    const absl::StatusOr<ColumnChoices> choices = ParseColumnChoices(columns_);
    if (!choices.ok()) return choices.status();
    std::ifstream file(path_, std::ios::binary);
    if (!file) return Fault(std::strerror(errno), absl::StatusCode::kNotFound);
    absl::StatusOr<ActionLog> log = ReadActionLog(file, *choices);
    if (!log.ok()) return Fault(log.status().message(), log.status().code());
    if (log->bad_rows > 0) {
      return Fault(absl::StrCat(log->bad_rows, log->bad_rows == 1 ? " bad row" : " bad rows",
                                ", so ", consequence, "\n  ",
                                absl::StrJoin(log->bad_row_examples, "\n  ")));
    }
    if (log->rows == 0) return Fault("it has a header and no rows");
    return log;
  }

 private:
  absl::Status Fault(absl::string_view cause,
                     absl::StatusCode code = absl::StatusCode::kInvalidArgument) const {
    return {code, absl::StrCat(Printable(path_), ": ", cause)};
  }

  std::string path_;
  std::vector<std::string> columns_;
};

}  // namespace playvane
