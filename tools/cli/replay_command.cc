#include <chrono>
#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/replay/action_log.h"
#include "client/replay/replay.h"
#include "client/replay/replay_report.h"
#include "server/api/server.h"
#include "tools/cli/commands.h"
#include "tools/cli/log_argument.h"

namespace playvane {
namespace {

struct ReplayFlags {
  LogArgument file;
  ReplayOptions options{.server = ServerOptions().grpc_address};
  int64_t timeout_seconds =
      std::chrono::duration_cast<std::chrono::seconds>(options.patience).count();
  bool json = false;
};

absl::Status RunReplay(ReplayFlags flags) {
  flags.options.patience = std::chrono::seconds(flags.timeout_seconds);
  // Were the good rows sent, the corrected log would conflict with what was stored.
  const absl::StatusOr<ActionLog> log = flags.file.ReadWhole("nothing was sent");
  if (!log.ok()) return log.status();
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
  flags->file.AddTo(*command);
  command->add_option("--server", flags->options.server, "HOST:PORT of the server's gRPC port");
  command->add_option("--game", flags->options.game, "The game, defined from the log if it is new")
      ->required();
  command->add_option("--session-prefix", flags->options.session_prefix,
                      "Goes before every session id, to keep apart logs that use the same ids");
  command
      ->add_option("--timeout", flags->timeout_seconds, "Seconds that the server may stay silent")
      ->check(CLI::Range(1, 86'400));
  command->add_flag("--json", flags->json, "Print JSON, with every shift");
}

}  // namespace playvane
