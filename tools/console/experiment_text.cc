#include "tools/console/experiment_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

constexpr int kExperimentsListed = 10;
constexpr int kMostDecimals = 6;

// How one of the API's measures is shown.
struct MeasureStyle {
  std::string_view name;
  const char* title;
  double scale = 1;
  const char* unit = "";
  const char* difference_unit = "";
};

constexpr std::array<MeasureStyle, 8> kMeasureStyles = {{
    {"playSeconds", "Play time", 1.0 / 60, " min", " min"},
    {"sessions", "Sessions"},
    {"actions", "Actions"},
    {"actionsPerSession", "Actions per session"},
    {"returnRate", "Came back", 100, "%", " points"},
    {"day1", "Back on day 1", 100, "%", " points"},
    {"day7", "Back on day 7", 100, "%", " points"},
    {"day30", "Back on day 30", 100, "%", " points"},
}};

// The decimal places that give `size` this many significant digits.
int DecimalsFor(double size, int significant) {
  if (!std::isnormal(size)) return 0;
  return std::clamp(significant - 1 - static_cast<int>(std::floor(std::log10(std::abs(size)))), 0,
                    kMostDecimals);
}

// A measure or a metric. All its numbers have the same unit and precision.
class ResultRow {
 public:
  ResultRow(const v1::MeasureResult& result, const MeasureStyle& style)
      : result_(result),
        style_(style),
        decimals_(std::max(
            DecimalsFor(style.scale * std::max(std::abs(result.treatment().value()),
                                               std::abs(result.holdout().value())),
                        3),
            DecimalsFor(style.scale * (result.difference().high() - result.difference().low()),
                        2))) {}

  const v1::MeasureResult& result() const { return result_; }
  const char* title() const { return style_.title; }
  std::string Treatment() const {
    return result_.has_treatment() ? Value(result_.treatment()) : "";
  }
  std::string Holdout() const { return result_.has_holdout() ? Value(result_.holdout()) : ""; }
  std::string Difference(const v1::Interval& difference) const {
    return Signed(difference.value()) + style_.difference_unit;
  }
  std::string Range(const v1::Interval& difference) const {
    return StrCat(Signed(difference.low()), " to ", Signed(difference.high()));
  }

 private:
  std::string Value(const v1::Interval& mean) const {
    return absl::StrFormat("%.*f%s", decimals_, style_.scale * mean.value(), style_.unit);
  }
  std::string Signed(double value) const {
    return absl::StrFormat("%+.*f", decimals_, style_.scale * value);
  }

  const v1::MeasureResult& result_;
  MeasureStyle style_;
  int decimals_;
};

std::vector<ResultRow> ResultRows(const v1::GetSummaryResponse& summary) {
  std::vector<ResultRow> rows;
  for (const v1::MeasureResult& measure : summary.measures()) {
    MeasureStyle style{.title = measure.name().c_str()};
    for (const MeasureStyle& known : kMeasureStyles) {
      if (known.name == measure.name()) style = known;
    }
    rows.emplace_back(measure, style);
  }
  for (const v1::MeasureResult& metric : summary.metrics()) {
    rows.emplace_back(metric, MeasureStyle{.title = metric.name().c_str()});
  }
  return rows;
}

std::string ShareText(double share) { return absl::StrFormat("%g%%", 100 * share); }

const char* VerdictText(const v1::Interval& difference, const v1::Experiment& experiment) {
  if (difference.low() > 0) return "higher";
  if (difference.high() < 0) return "lower";
  return experiment.has_end_time() ? "no effect shown" : "no effect shown yet";
}

std::string WaitText(const v1::MeasureResult& result) {
  if (!result.has_days_to_show()) {
    return result.has_players_needed() ? "with " + Counted(result.players_needed(), "player") : "";
  }
  const double days = std::ceil(result.days_to_show());
  if (days == 0) return "by now";
  return days > 365 ? "in over a year" : "in about " + Counted(static_cast<uint64_t>(days), "day");
}

std::string ExperimentStart(const v1::Experiment& experiment) {
  return experiment.has_start_time() ? TimeText(experiment.start_time()) : "the upgrade to 0.1.3";
}

std::string GroupsText(const v1::GetSummaryRequest& request,
                       const v1::GetSummaryResponse& summary) {
  const v1::Experiment& experiment = summary.experiment();
  TextGrid grid = {{"GROUP", "PLAYERS"}};
  std::string notes;
  for (const v1::GroupResult& group : summary.groups()) {
    if (experiment.holdout() == 0 && group.players() == 0) continue;
    grid.push_back({Word(group.group()), StrCat(group.players())});
    if (group.group() == v1::GROUP_EXPOSED) {
      notes +=
          "Exposed players saw a distraction, such as a friend's, and count with the holdout.\n";
    }
  }
  if (!request.label().empty()) {
    notes += StrCat("These are the players who joined it with ", Printable(request.label()), ".\n");
  }
  if (!request.since().empty() || !request.until().empty()) {
    notes += "Results are for the whole experiment, whatever --since and --until say.\n";
  }
  if (experiment.shadow() && experiment.holdout() > 0) {
    notes += "In shadow mode both groups get the same game, so no effect should show.\n";
  }
  if (summary.uneven_groups()) {
    notes +=
        StrCat("Warning: the groups are uneven, so do not trust these results. The holdout is ",
               "further from ", ShareText(experiment.holdout()),
               "\nthan chance explains. One group's events are being lost, or an earlier "
               "experiment drove it away.\n");
  }
  const std::string title = StrCat(
      "Experiment ", experiment.number(), ", ",
      experiment.has_end_time()
          ? StrCat("from ", ExperimentStart(experiment), " to ", TimeText(experiment.end_time()))
          : "running since " + ExperimentStart(experiment),
      ", ", experiment.shadow() ? "in shadow mode" : "active", ", with ",
      experiment.holdout() > 0 ? ShareText(experiment.holdout()) + " held out" : "no holdout");
  return TitledTable(title, std::move(grid)) + notes;
}

std::string OneGroupText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"MEASURE", "PLAYERS", "AVERAGE"}};
  for (const ResultRow& row : ResultRows(summary)) {
    grid.push_back({row.title(), StrCat(row.result().players()), row.Treatment()});
  }
  return TitledTable("Results, for the average player", std::move(grid));
}

std::string ComparisonText(const v1::GetSummaryResponse& summary, double effect) {
  TextGrid grid = {{"MEASURE", "PLAYERS", "TREATMENT", "HOLDOUT", "DIFFERENCE", "LIKELY RANGE",
                    "VERDICT", ShareText(effect) + " WOULD SHOW"}};
  std::string trimmed;
  for (const ResultRow& row : ResultRows(summary)) {
    const v1::MeasureResult& result = row.result();
    const v1::Interval& difference = result.difference();
    const bool compared = result.has_difference();
    const char* why_not = result.players() > 0                  ? "too few players"
                          : summary.experiment().has_end_time() ? "ended too soon"
                                                                : "too early";
    grid.push_back(
        {row.title(), StrCat(result.players()), row.Treatment(), row.Holdout(),
         compared ? row.Difference(difference) : "", compared ? row.Range(difference) : "",
         compared ? VerdictText(difference, summary.experiment()) : why_not, WaitText(result)});
    if (!result.without_largest().has_difference()) continue;
    const v1::WithoutLargest& rest = result.without_largest();
    absl::StrAppendFormat(&trimmed, "%s without the %s with %s or more: %s (%s), %s.\n",
                          Printable(row.title()), Counted(rest.players(), "player"),
                          AmountText(rest.least()), row.Difference(rest.difference()),
                          row.Range(rest.difference()),
                          VerdictText(rest.difference(), summary.experiment()));
  }
  return StrCat(
      TitledTable("Results, for the average player", std::move(grid)), trimmed,
      "The difference is treatment less holdout, allowing for how each player played before.\n"
      "An effect has shown once its likely range leaves out zero. You may look as often as you "
      "like.\nThe last column says when a real change of ",
      ShareText(effect), " would probably show. --effect sets that size.\n");
}

std::string ExperimentListText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"NUMBER", "START", "END", "MODE", "HOLDOUT"}};
  const int listed = std::min(summary.experiments_size(), kExperimentsListed);
  for (int i = 0; i < listed; ++i) {
    const v1::Experiment& each = summary.experiments(i);
    grid.push_back({StrCat(each.number()), ExperimentStart(each),
                    each.has_end_time() ? TimeText(each.end_time()) : "running",
                    each.shadow() ? "shadow" : "active", ShareText(each.holdout())});
  }
  return StrCat(TitledTable("Experiments", std::move(grid)), "--experiment NUMBER shows one.",
                listed < summary.experiments_size() ? " --json lists the earlier ones too." : "",
                "\n");
}

}  // namespace

std::string ExperimentText(const v1::GetSummaryRequest& request,
                           const v1::GetSummaryResponse& summary) {
  std::vector<std::string> parts;
  if (summary.has_experiment()) {
    const double effect = request.effect() == 0 ? kDefaultEffectSize : request.effect();
    parts = {GroupsText(request, summary), summary.experiment().holdout() > 0
                                               ? ComparisonText(summary, effect)
                                               : OneGroupText(summary)};
  } else {
    parts = {"No experiment ran on these days.\n"};
  }
  if (!summary.experiments().empty() && summary.experiments(0).holdout() == 0) {
    parts.back() +=
        "Nobody is held out now. To start a comparison, set rollout.holdout in the definition, to "
        "0.2\nfor a fifth of the players, and `playvane game put` it.\n";
  }
  if (summary.experiments_size() > (summary.has_experiment() ? 1 : 0)) {
    parts.push_back(ExperimentListText(summary));
  }
  return absl::StrJoin(parts, "\n");
}

}  // namespace playvane
