#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/action_log.h"
#include "client/logs/columns/advice.h"
#include "tools/cli/commands.h"

namespace playvane {

// The files that a command reads as one log, and the flags that say how.
class LogArgument {
 public:
  // This must outlive the parsing of `command`. Returns the files' option, which is required.
  CLI::Option* AddTo(CLI::App& command) {
    command_ = &command;
    CLI::Option* file =
        command
            .add_option(
                "file", paths_,
                "CSV, TSV or JSON, plain, compressed or zipped, with one action in each row; "
                "- is standard input")
            ->type_name("FILE")
            ->default_str("")
            ->required();
    const auto add = [&](const char* name, auto& values, const char* form, const char* help) {
      command.add_option(name, values, help)
          ->type_name(form)
          ->default_str("")
          ->allow_extra_args(false)
          ->needs(file);
    };
    add("--column", columns_, "ROLE=NAME",
        "The column, or dotted path into JSON, for player, session, action, order, time, location, "
        "available, device or id; no NAME for none");
    add("--encoding", encoding_, "NAME", "The files' encoding, such as windows-1252, if not UTF-8");
    add("--missing", markers_.declared, "TEXT", "Text that stands for an empty cell");
    add("--literal", markers_.literal, "TEXT", "Text such as NULL or guest that is a real value");
    add("--neutral", neutral_, "TYPE", "A type that is never a preference");
    add("--ignore", ignored_, "TYPE", "A type whose rows are left out");
    add("--merge", merges_, "NEW=A,B",
        "Read types A and B as the one type NEW. In any flag's type, * stands for any text");
    add("--keep", kept_, "TYPE", "An automatic event of an analytics product that is not left out");
    command
        .add_flag("--no-play-time", no_play_time_,
                  "Count every action as one choice, whatever the times")
        ->needs(file);
    return file;
  }

  const std::vector<std::string>& paths() const { return paths_; }
  // For GameOfLog.
  const std::vector<std::string>& neutral() const { return neutral_; }
  // Whether --ignore or --merge was given.
  bool edits_types() const { return !ignored_.empty() || !merges_.empty(); }

  // The log may have bad rows, but has at least one that is good.
  absl::StatusOr<ActionLog> Read() const {
    absl::StatusOr<ActionLog> log = ReadFiles();
    if (!log.ok() || log->rows > 0) return log;
    if (log->bad_rows > 0) return BadRowsFault(*log, " and no good ones");
    if (!ignored_.empty()) return Fault(*log, "no rows are left after --ignore");
    return Fault(*log, log->notes.empty() ? "it has a header and no rows"
                                          : "no rows are left. " + absl::StrJoin(log->notes, " "));
  }

  // Leaving a bad row out renumbers the actions after it, so this reads a log whole or not at all.
  // The error for bad rows ends with `consequence`, such as "nothing was sent".
  absl::StatusOr<ActionLog> ReadWhole(absl::string_view consequence) const {
    absl::StatusOr<ActionLog> log = Read();
    if (!log.ok() || log->bad_rows == 0) return log;
    return BadRowsFault(*log, absl::StrCat(", so ", consequence));
  }

 private:
  absl::StatusOr<ActionLog> ReadFiles() const {
    PV_ASSIGN(ColumnChoices columns, ParseColumnChoices(columns_));
    std::vector<std::string> kept = kept_;
    kept.insert(kept.end(), neutral_.begin(), neutral_.end());
    PV_ASSIGN(TypeEdits types, TypeEdits::Parse(ignored_, merges_, kept));
    return ReadActionLogFiles(paths_, {.columns = std::move(columns),
                                       .types = std::move(types),
                                       .markers = markers_,
                                       .play_time = !no_play_time_,
                                       .command = CommandLine(*command_),
                                       .encoding = encoding_});
  }

  // The same command again, for a shell.
  static std::string CommandLine(const CLI::App& command) {
    const CLI::App* parent = command.get_parent();
    std::string line = (parent == nullptr ? "" : CommandLine(*parent) + " ") + command.get_name();
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& value : option->results()) {
        if (option->get_positional()) {
          absl::StrAppend(&line, " ", ShellWord(value));
        } else if (option->get_expected_max() == 0) {
          absl::StrAppend(&line, " ", option->get_name());
        } else {
          absl::StrAppend(&line, " ", FlagWith(option->get_name(), value));
        }
      }
    }
    return line;
  }

  static absl::Status Fault(const ActionLog& log, absl::string_view cause) {
    return absl::InvalidArgumentError(
        absl::StrCat(Printable(absl::StrJoin(log.files, ", ")), ": ", cause));
  }

  static absl::Status BadRowsFault(const ActionLog& log, absl::string_view ending) {
    return Fault(log, absl::StrCat(log.bad_rows, log.bad_rows == 1 ? " bad row" : " bad rows",
                                   ending, "\n  ", absl::StrJoin(log.bad_row_examples, "\n  ")));
  }

  std::vector<std::string> paths_;
  std::vector<std::string> columns_;
  std::vector<std::string> neutral_;
  std::vector<std::string> ignored_;
  std::vector<std::string> merges_;
  std::vector<std::string> kept_;
  std::string encoding_;
  MissingMarkers markers_;
  bool no_play_time_ = false;
  const CLI::App* command_ = nullptr;
};

}  // namespace playvane
