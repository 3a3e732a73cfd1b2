#include "client/replay/load/load_report.h"

#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/quoting.h"
#include "client/replay/report_phrases.h"
#include "nlohmann/json.hpp"

namespace playvane {
namespace {

struct ShownPercentile {
  const char* heading;
  const char* key;
  double percent;
};
constexpr std::array<ShownPercentile, 5> kShownPercentiles = {{{"p50", "p50", 50},
                                                               {"p90", "p90", 90},
                                                               {"p99", "p99", 99},
                                                               {"p99.9", "p999", 99.9},
                                                               {"max", "max", 100}}};
// Less than this is the operating system's scheduling.
constexpr Seconds kLagWorthANote(0.1);

double InMilliseconds(std::chrono::duration<double, std::milli> duration) {
  return duration.count();
}

std::string DescribePace(const SendPace& pace) {
  if (pace.kind == SendPace::Kind::kRate)
    return absl::StrFormat("at %.10g events a second", pace.rate);
  if (pace.kind == SendPace::Kind::kLog)
    return absl::StrFormat("at %.10g times the log's pace", pace.speed);
  return "flat out";
}

std::vector<std::string> LoadNotes(const LoadResult& result) {
  const DriveResult& sent = result.sent;
  std::vector<std::string> notes = result.log_notes;
  if (!result.game.unmapped_types.empty()) notes.push_back(DescribeUnmapped(result.game));
  if (sent.interrupted) notes.emplace_back("The run was interrupted.");
  if (sent.max_lag >= kLagWorthANote) {
    notes.push_back(absl::StrFormat(
        "Sending fell up to %.2f s behind the schedule, which the latencies include. The server or "
        "this program is at its limit, or every bot was waiting for a decision.",
        sent.max_lag.count()));
  }
  if (sent.overran) {
    notes.push_back(absl::StrFormat("Events still unsent %g s after the duration were left out.",
                                    kOvertime.count()));
  }
  if (sent.events.retries > 0) {
    notes.push_back(
        absl::StrCat(Counted(sent.events.retries, "failed call"), " had to be sent again."));
  }
  return notes;
}

std::string LatencyRow(const char* name, const LatencyHistogram& latencies) {
  if (latencies.count() == 0) return "";
  std::string row = absl::StrFormat("  %-18s %10d", name, latencies.count());
  for (const ShownPercentile& shown : kShownPercentiles) {
    absl::StrAppendFormat(&row, " %8.2f", InMilliseconds(latencies.Percentile(shown.percent)));
  }
  return row + '\n';
}

std::string CheckLines(const LoadResult& result) {
  if (!result.check.ok())
    return absl::StrCat("Check:    not made: ", result.check.status().message(), "\n");
  const StoredCheck& check = *result.check;
  std::string text = absl::StrCat(
      "Check:    ",
      check.differences == 0 ? "passed" : "FAILED with " + Counted(check.differences, "difference"),
      ". The server holds ", check.stored_events, " of ", result.sent.acknowledged(),
      " acknowledged events, in ", Counted(check.sessions, "session"), " of ",
      Counted(check.players, "player"), "\n");
  for (const std::string& example : check.examples) absl::StrAppend(&text, "  ", example, "\n");
  return text;
}

nlohmann::ordered_json LatencyJson(const LatencyHistogram& latencies) {
  if (latencies.count() == 0) return nullptr;
  nlohmann::ordered_json json = {{"count", latencies.count()}};
  for (const ShownPercentile& shown : kShownPercentiles) {
    json[shown.key] = InMilliseconds(latencies.Percentile(shown.percent));
  }
  return json;
}

nlohmann::ordered_json CheckJson(const absl::StatusOr<StoredCheck>& check) {
  if (!check.ok()) return {{"passed", false}, {"error", std::string(check.status().message())}};
  return {{"passed", check->differences == 0}, {"players", check->players},
          {"sessions", check->sessions},       {"storedEvents", check->stored_events},
          {"differences", check->differences}, {"examples", check->examples}};
}

}  // namespace

std::string LoadReportText(const ReplayOptions& options, const LoadOptions& load,
                           const LoadResult& result) {
  const DriveResult& sent = result.sent;
  std::string text =
      absl::StrCat("Game:     ", Printable(options.game),
                   result.game.defined ? ", defined by this run" : ", already defined",
                   "\nPlayers:  ", result.cast.seats, " at a time, from ",
                   result.cast.player_prefix, "0 on", "\nLoad:     ", DescribePace(load.drive.pace),
                   ", up to ", Counted(load.drive.batch_events, "event"), " a call, ",
                   Counted(load.drive.batches_in_flight, "call"), " in flight, ",
                   Counted(load.drive.connections, "connection"), "\n", EventLines(sent));
  absl::StrAppendFormat(&text, "Rate:     %.*f events a second\n", sent.rate() < 100 ? 2 : 0,
                        sent.rate());
  if (result.cast.decide_share > 0) {
    absl::StrAppend(&text, "Decide:   ", sent.decisions.count(), " answered, ",
                    sent.failed_decisions, " failed, ", Counted(sent.placements, "distraction"),
                    " to place\n");
  }
  absl::StrAppendFormat(&text, "%-20s %10s", "Latency in ms:", "count");
  for (const ShownPercentile& shown : kShownPercentiles)
    absl::StrAppendFormat(&text, " %8s", shown.heading);
  absl::StrAppend(&text, "\n", LatencyRow("acknowledgement", sent.acknowledgements),
                  LatencyRow("decision", sent.decisions),
                  LatencyRow("Decide call alone", sent.decide_calls), CheckLines(result));
  for (const std::string& note : LoadNotes(result))
    absl::StrAppend(&text, "Note:     ", note, "\n");
  return text;
}

std::string LoadReportJson(const ReplayOptions& options, const LoadOptions& load,
                           const LoadResult& result) {
  using Json = nlohmann::ordered_json;
  const DriveResult& sent = result.sent;
  Json problems = Json::array();
  for (const sdk::Problem& problem : sent.problems) problems.push_back(DescribeProblem(problem));
  const Json report = {{"passed", result.failures.empty()},
                       {"failures", result.failures},
                       {"game", options.game},
                       {"definedGame", result.game.defined},
                       {"players", result.cast.seats},
                       {"playerPrefix", result.cast.player_prefix},
                       {"pace", DescribePace(load.drive.pace)},
                       {"batch", load.drive.batch_events},
                       {"inFlight", load.drive.batches_in_flight},
                       {"connections", load.drive.connections},
                       {"accepted", sent.events.accepted},
                       {"duplicates", sent.events.duplicates},
                       {"rejected", sent.events.rejected + sent.events.dropped},
                       {"retries", sent.events.retries},
                       {"seconds", sent.elapsed.count()},
                       {"rate", sent.rate()},
                       {"maxLagMs", InMilliseconds(sent.max_lag)},
                       {"interrupted", sent.interrupted},
                       {"placements", sent.placements},
                       {"failedDecisions", sent.failed_decisions},
                       {"acknowledgementMs", LatencyJson(sent.acknowledgements)},
                       {"decisionMs", LatencyJson(sent.decisions)},
                       {"decideCallMs", LatencyJson(sent.decide_calls)},
                       {"check", CheckJson(result.check)},
                       {"notes", LoadNotes(result)},
                       {"problems", problems}};
  return report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace playvane
