#include "client/replay/load/load.h"

#include <memory>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/replay/load/bot_traffic.h"
#include "client/replay/log_traffic.h"
#include "client/replay/report_phrases.h"

namespace playvane {
namespace {

// Not drawn from the seed: a second run with the same seed must not be a resend of the first.
std::string NewPlayerPrefix() {
  std::random_device random;
  return absl::StrFormat("load-%08x%08x-", random(), random());
}

absl::Status CheckLoadOptions(const ActionLog* log, const LoadOptions& load, const Cast& cast) {
  if (log != nullptr && log->players.empty()) {
    return absl::InvalidArgumentError("a load test needs actions, and this export has none");
  }
  if (load.drive.pace.kind == SendPace::Kind::kLog && (log == nullptr || !log->has_dates)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--pace log needs a log with dates or Unix times, and ",
        log == nullptr ? "bots have none; use --rate"
                       : "this one has none; name them with --column time=NAME, or use --rate"));
  }
  if (load.thresholds.max_decide_p99_ms && cast.decide_share == 0) {
    return absl::InvalidArgumentError(
        "--max-decide-p99 needs Decide calls; give a --decide-share above 0");
  }
  return absl::OkStatus();
}

void JudgeP99(const LatencyHistogram& latencies, std::optional<double> limit_ms, const char* what,
              const char* flag, std::vector<std::string>& failures) {
  if (!limit_ms) return;
  const double p99_ms = Seconds(latencies.Percentile(99)).count() * 1000;
  if (latencies.count() == 0) {
    failures.push_back(absl::StrFormat("there were no %s to hold to %s", what, flag));
  } else if (p99_ms > *limit_ms) {
    failures.push_back(
        absl::StrFormat("the p99 of %s is %.3f ms, above %s %.10g", what, p99_ms, flag, *limit_ms));
  }
}

std::vector<std::string> Judge(const LoadResult& result, const Thresholds& limits) {
  const DriveResult& sent = result.sent;
  std::vector<std::string> failures;
  if (!result.check.ok()) {
    failures.emplace_back(result.check.status().message());
  } else if (result.check->differences > 0) {
    failures.push_back(absl::StrCat("the server does not hold what it acknowledged: ",
                                    result.check->examples.front()));
  }
  JudgeP99(sent.acknowledgements, limits.max_p99_ms, "acknowledgements", "--max-p99", failures);
  JudgeP99(sent.decisions, limits.max_decide_p99_ms, "decisions", "--max-decide-p99", failures);
  if (limits.min_rate && sent.rate() < *limits.min_rate) {
    failures.push_back(absl::StrFormat("the rate is %.1f events a second, below --min-rate %.10g",
                                       sent.rate(), *limits.min_rate));
  }
  if (sent.failed_decisions > limits.max_failed_decisions) {
    failures.push_back(absl::StrCat(
        Counted(sent.failed_decisions, "Decide call"), " failed, above --max-failed-decisions ",
        limits.max_failed_decisions, ": ", Printable(sent.decision_failure)));
  }
  return failures;
}

}  // namespace

absl::StatusOr<LoadResult> RunLoad(const ActionLog* log, const ReplayOptions& options,
                                   const LoadOptions& load) {
  const Cast cast{.seats = load.players.value_or(log != nullptr ? log->players.size()
                                                                : LoadOptions::kDefaultBots),
                  .player_prefix = NewPlayerPrefix(),
                  .session_prefix = options.session_prefix,
                  .repeats = load.drive.duration.has_value(),
                  .decide_share = load.decide_share.value_or(log != nullptr ? 0 : 1),
                  .seed = load.seed};
  PV_TRY(CheckLoadOptions(log, load, cast));
  LoadResult result;
  result.cast = cast;
  std::unique_ptr<Traffic> traffic;
  if (log != nullptr) {
    traffic = std::make_unique<LogTraffic>(*log, cast);
    result.log_notes = log->notes;
  } else {
    traffic = std::make_unique<BotTraffic>(cast);
  }
  OpsCaller ops(options.server, options.patience);
  PV_ASSIGN(GameSetup game, SetUpGame(*traffic, options, ops));
  result.game = std::move(game);
  ops.KeepTrying();

  result.sent = Drive(*traffic, options, load.drive);
  // The traffic knows what it sent, which is what was acknowledged only if all of it was.
  if (!result.sent.stall.empty()) {
    result.check = absl::UnavailableError(result.sent.stall);
  } else if (const uint64_t refused = result.sent.events.rejected + result.sent.events.dropped;
             refused > 0) {
    result.check =
        absl::DataLossError(absl::StrCat(Counted(refused, "event"), " did not get stored"));
  } else {
    result.check = CheckStored(*traffic, options, ops);
  }
  result.failures = Judge(result, load.thresholds);
  return result;
}

}  // namespace playvane
