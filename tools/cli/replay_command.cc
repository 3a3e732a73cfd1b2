#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/replay/action_log.h"
#include "client/replay/printable.h"
#include "client/replay/replay.h"
#include "client/replay/replay_report.h"
#include "server/api/server.h"
#include "tools/cli/commands.h"

namespace playvane {
namespace {

struct ReplayFlags {
  std::string file;
  ReplayOptions options{.server = ServerOptions().grpc_address};
  std::vector<std::string> columns;
  int64_t timeout_seconds =
      std::chrono::duration_cast<std::chrono::seconds>(options.patience).count();
  bool json = false;
};

// Leaving a bad row out would renumber the rest of its session, and the corrected log would then
// conflict with what was stored. So a log is sent whole or not at all.
absl::StatusOr<ActionLog> ReadWholeLog(const std::string& path, const ColumnChoices& choices) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::NotFoundError(std::strerror(errno));
  absl::StatusOr<ActionLog> log = ReadActionLog(file, choices);
  if (!log.ok()) return log;
  if (log->bad_rows > 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(log->bad_rows, log->bad_rows == 1 ? " bad row" : " bad rows",
                     ", so nothing was sent\n  ", absl::StrJoin(log->bad_row_examples, "\n  ")));
  }
  if (log->rows == 0) return absl::InvalidArgumentError("it has a header and no rows");
  return log;
}

absl::Status RunReplay(ReplayFlags flags) {
  flags.options.patience = std::chrono::seconds(flags.timeout_seconds);
  const absl::StatusOr<ColumnChoices> choices = ParseColumnChoices(flags.columns);
  if (!choices.ok()) return choices.status();
  const absl::StatusOr<ActionLog> log = ReadWholeLog(flags.file, *choices);
  if (!log.ok()) {
    return {log.status().code(), absl::StrCat(Printable(flags.file), ": ", log.status().message())};
  }
  const absl::StatusOr<ReplayResult> result = Replay(*log, flags.options);
  if (!result.ok()) return result.status();

  std::cout << (flags.json ? ReplayReportJson : ReplayReportText)(*log, flags.options, *result)
            << std::flush;
  const sdk::Stats& events = result->events;
  if (const uint64_t missing = events.rejected + events.dropped + events.lost; missing > 0) {
    return absl::DataLossError(absl::StrCat(
        missing, " of ", log->rows,
        " rows were not stored. If the server has other events under the same session ids, use "
        "another --game or a --session-prefix"));
  }
  return absl::OkStatus();
}

}  // namespace

void AddReplayCommand(CLI::App& app) {
  const auto flags = std::make_shared<ReplayFlags>();
  CLI::App* command =
      AddCommand(app, "replay", "Send a CSV log to a server, and print the shifts that it detects",
                 [flags] { return RunReplay(*flags); });
  command->add_option("file", flags->file, "The log, with one action in each row")
      ->required()
      ->check(CLI::ExistingFile.description(""));
  command->add_option("--server", flags->options.server, "HOST:PORT of the server's gRPC port");
  command->add_option("--game", flags->options.game, "The game, defined from the log if it is new")
      ->required();
  command
      ->add_option(
          "--column", flags->columns,
          "The column for player, session, action, order, time or location; no NAME for none")
      ->type_name("ROLE=NAME")
      ->default_str("")
      ->allow_extra_args(false);
  command->add_option("--session-prefix", flags->options.session_prefix,
                      "Goes before every session id, to keep apart logs that use the same ids");
  command
      ->add_option("--timeout", flags->timeout_seconds, "Seconds that the server may stay silent")
      ->check(CLI::Range(1, 86'400));
  command->add_flag("--json", flags->json, "Print JSON, with every shift");
}

}  // namespace playvane
