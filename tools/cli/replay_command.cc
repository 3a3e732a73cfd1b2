#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/action_log.h"
#include "client/replay/load/load.h"
#include "client/replay/load/load_report.h"
#include "client/replay/replay.h"
#include "client/replay/replay_report.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/log_argument.h"

namespace playvane {
namespace {

// Any flag of this group makes the run a load test.
constexpr char kLoadGroup[] = "Load test, with new players each run";

struct ReplayFlags {
  const CLI::App* command = nullptr;
  LogArgument file;
  ReplayOptions options;
  int64_t timeout_seconds =
      std::chrono::duration_cast<std::chrono::seconds>(options.patience).count();
  bool json = false;

  LoadOptions load;
  bool bots = false;
  std::string pace = "flat";
  std::optional<double> duration_seconds;
};

std::atomic<bool> replay_interrupted = false;

// The first signal ends the sending. A second ends the program.
void CatchInterruption() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { replay_interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// Writes over the last line of progress.
void ShowOnTerminal(const std::string& line) {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\x1b[K" + line;
}

absl::Status ReplayOnce(const ActionLog& log, const ReplayFlags& flags) {
  const absl::StatusOr<ReplayResult> result = Replay(log, flags.options);
  ShowOnTerminal("");
  if (!result.ok()) return result.status();

  std::cout << PrintableLines(
                   (flags.json ? ReplayReportJson : ReplayReportText)(log, flags.options, *result))
            << std::flush;
  const uint64_t total = log.rows + (log.exported.empty() ? log.scenes : 0);
  const sdk::Stats& events = result->sent.events;
  if (const uint64_t missing = events.rejected + events.dropped + events.lost; missing > 0) {
    return absl::DataLossError(absl::StrCat(
        missing, " of ", total,
        " events were not stored. If the server has other events under the same session ids, use "
        "another --game or a --session-prefix"));
  }
  if (const uint64_t sent = result->sent.acknowledged(); sent < total) {
    return absl::CancelledError(absl::StrCat("interrupted after ", sent, " of ", total,
                                             " events; run the same command again to finish"));
  }
  return absl::OkStatus();
}

absl::Status TestLoad(const ActionLog* log, const ReplayFlags& flags) {
  LoadOptions load = flags.load;
  DriveOptions& drive = load.drive;
  if (flags.command->count("--rate") > 0) drive.pace.kind = SendPace::Kind::kRate;
  if (flags.pace == "log") {
    drive.pace.kind = SendPace::Kind::kLog;
  } else if (flags.command->count("--speed") > 0) {
    return absl::InvalidArgumentError("--speed needs --pace log");
  }
  if (flags.duration_seconds) drive.duration = Seconds(*flags.duration_seconds);
  if (flags.command->count("--in-flight") == 0) {
    drive.batches_in_flight = std::max(drive.batches_in_flight, drive.connections);
  }
  const absl::StatusOr<LoadResult> result = RunLoad(log, flags.options, load);
  ShowOnTerminal("");
  if (!result.ok()) return result.status();

  std::cout << PrintableLines(
                   (flags.json ? LoadReportJson : LoadReportText)(flags.options, load, *result))
            << std::flush;
  if (result->failures.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("the load test failed\n  " +
                                       absl::StrJoin(result->failures, "\n  "));
}

absl::Status RunReplay(ReplayFlags flags) {
  flags.options.patience = std::chrono::seconds(flags.timeout_seconds);
  flags.options.interrupted = &replay_interrupted;
  flags.options.show_progress = ShowOnTerminal;
  if (flags.bots) {
    CatchInterruption();
    return TestLoad(nullptr, flags);
  }
  if (flags.command->count("file") == 0) {
    return absl::InvalidArgumentError("name a log to replay, or give --bots");
  }
  // Were the good rows sent, the corrected log would conflict with what was stored.
  PV_ASSIGN(const ActionLog log, flags.file.ReadWhole("nothing was sent"));
  flags.options.neutral_types = flags.file.neutral();
  CatchInterruption();
  const bool is_load = std::ranges::any_of(
      flags.command->parse_order(),
      [](const CLI::Option* given) { return given->get_group() == kLoadGroup; });
  if (!is_load && !log.exported.empty() && flags.file.edits_types()) {
    return absl::InvalidArgumentError(
        "an export is sent as it was stored, without --ignore or --merge");
  }
  return is_load ? TestLoad(&log, flags) : ReplayOnce(log, flags);
}

// CLI::Range lets "nan" through, which as a threshold could never be missed.
CLI::Validator NumberBetween(double least, double most) {
  return {[=](const std::string& text) -> std::string {
            double value = 0;
            if (absl::SimpleAtod(text, &value) && value >= least && value <= most) return "";
            return absl::StrFormat("must be a number from %.10g to %.10g", least, most);
          },
          ""};
}

void AddLoadFlags(CLI::App& command, CLI::Option* file, ReplayFlags& flags) {
  command.option_defaults()->group(kLoadGroup);
  const auto add = [&](const char* name, auto& value, double least, double most, const char* help) {
    return command.add_option(name, value, help)->check(NumberBetween(least, most));
  };
  LoadOptions& load = flags.load;
  DriveOptions& drive = load.drive;
  Thresholds& limits = load.thresholds;
  command.add_flag("--load")->description("Run a load test, as every flag below also does");
  command.add_flag("--bots", flags.bots, "Play bots in the town, in place of a log")
      ->excludes(file);
  add("--players", load.players, 1, 1e6, "Players at a time: by default the log's, or 1000 bots");
  CLI::Option* rate =
      add("--rate", drive.pace.rate, 1e-3, 1e9, "Events a second, on a fixed schedule")
          ->default_str("");
  command.add_option("--pace", flags.pace, "Flat out, or at the log's own times")
      ->check(CLI::IsMember({"flat", "log"}))
      ->excludes(rate);
  add("--speed", drive.pace.speed, 1e-3, 1e6,
      "How many times faster than the log, with --pace log");
  add("--duration", flags.duration_seconds, 1e-3, 1e6,
      "Seconds to send for, replacing players who finish");
  add("--batch", drive.batch_events, 1, 50'000, "The most events in one call");
  add("--in-flight", drive.batches_in_flight, 1, 1'024, "The most calls with events at a time");
  add("--connections", drive.connections, 1, 512, "Connections, which the calls take in turn");
  add("--decide-share", load.decide_share, 0, 1,
      "The share of a log's rows (0) or of bots' scenes (1) with a Decide call");
  command.add_option("--seed", load.seed, "Picks the bots, and where Decide calls fall");
  add("--max-p99", limits.max_p99_ms, 0, 1e9, "Fail if acknowledgements' p99 is above this")
      ->type_name("MS");
  add("--max-decide-p99", limits.max_decide_p99_ms, 0, 1e9, "Fail if decisions' p99 is above this")
      ->type_name("MS");
  add("--min-rate", limits.min_rate, 0, 1e9, "Fail if fewer events a second are acknowledged");
  add("--max-failed-decisions", limits.max_failed_decisions, 0, 1e9,
      "Fail if more Decide calls than this get no answer");
}

}  // namespace

void AddReplayCommand(CLI::App& app) {
  const auto flags = std::make_shared<ReplayFlags>();
  CLI::App* command =
      AddCommand(app, "replay", "Send a log to a server, or load-test it with a log or bots",
                 [flags] { return RunReplay(*flags); });
  flags->command = command;
  CLI::Option* file = flags->file.AddTo(*command)->required(false);
  AddServerFlags(*command, flags->options.server);
  command
      ->add_option("--game", flags->options.game,
                   "The game, defined from what is sent if it is new")
      ->required();
  command->add_option("--session-prefix", flags->options.session_prefix,
                      "Goes before every session id, to keep apart logs that use the same ids");
  command
      ->add_option("--timeout", flags->timeout_seconds, "Seconds that the server may stay silent")
      ->check(CLI::Range(1, 86'400));
  command->add_flag("--json", flags->json, "Print JSON");
  AddLoadFlags(*command, file, *flags);
}

}  // namespace playvane
