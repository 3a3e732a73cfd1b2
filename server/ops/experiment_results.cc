#include "server/ops/experiment_results.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/ops/experiment_report.h"
#include "server/ops/messages.h"

namespace playvane {
namespace {

constexpr double kDefaultEffect = 0.05;
constexpr double kLargestEffect = 100;

v1::Experiment DescribeExperiment(const stored::v1::Edition& record, int index) {
  const stored::v1::Experiment& stored = record.experiments(index);
  const TimeSpan span = SpanOfExperiment(record, index);
  v1::Experiment experiment;
  experiment.set_number(stored.number());
  if (span.since_ms != 0) *experiment.mutable_start_time() = ToTimestamp(span.since_ms);
  if (span.until_ms != TimeSpan::kOpenEndMs)
    *experiment.mutable_end_time() = ToTimestamp(span.until_ms);
  experiment.set_holdout(stored.holdout());
  experiment.set_shadow(stored.shadow());
  return experiment;
}

}  // namespace

absl::Status AddExperiments(const GameView& view, const TallyReader& tallies,
                            const v1::GetSummaryRequest& request, const TimeSpan& span,
                            int64_t now_ms, v1::GetSummaryResponse& summary) {
  if (!(request.effect() >= 0 && request.effect() <= kLargestEffect)) {
    return absl::InvalidArgumentError(
        absl::StrCat("effect must be a share from 0 to ", kLargestEffect, ", such as 0.05 for 5%"));
  }
  const stored::v1::Edition& record = view.edition->record();
  int index = ExperimentToReport(record, span);
  if (request.experiment() != 0) {
    if (FindExperiment(record, request.experiment()) == nullptr) {
      return absl::NotFoundError(absl::StrCat("the game has no experiment ", request.experiment(),
                                              ": its latest is ",
                                              view.edition->experiment().number()));
    }
    index = static_cast<int>(request.experiment() - record.experiments(0).number());
  }
  for (int each = record.experiments_size(); each-- > 0;)
    *summary.add_experiments() = DescribeExperiment(record, each);
  if (index < 0) return absl::OkStatus();

  *summary.mutable_experiment() = DescribeExperiment(record, index);
  const stored::v1::Experiment& experiment = record.experiments(index);
  const bool running = !summary.experiment().has_end_time();
  const int64_t until_ms = running ? now_ms : SpanOfExperiment(record, index).until_ms;
  PV_ASSIGN(const auto results, tallies.In(experiment.number()).ByPeriod(Tally::kResult));
  // Another server may enrol a player a moment after the end, or have a clock that is ahead.
  const TimeSpan open{FirstOpenCohort(until_ms) * kDayMs, until_ms + kDayMs};
  PV_ASSIGN(const auto cohorts, tallies.During(open).ByPeriod(Tally::kCohort));
  for (const TallyRow& row : results) PV_TRY(view.CatchUpWith(row.a));
  ReportExperiment({experiment, until_ms, running, results, cohorts,
                    [&](uint32_t symbol) { return view.Text(symbol); }},
                   request.effect() != 0 ? request.effect() : kDefaultEffect, summary);
  return absl::OkStatus();
}

}  // namespace playvane
