#include "tools/analyze/report/report.h"

#include <map>
#include <utility>
#include <vector>

#include "tools/analyze/every_core.h"
#include "tools/analyze/findings.h"
#include "tools/analyze/report/charts.h"

namespace playvane {
namespace {

// analysis.proto states these.
constexpr size_t kReportedFindings = 2'000;
constexpr size_t kReportedDifferences = 500;

void AddCharts(const LogModel& model, std::initializer_list<const Findings*> lists,
               google::protobuf::RepeatedPtrField<analysis::v1::PlayerCharts>& charts) {
  std::map<size_t, AlarmsByAction> by_player;
  for (const Findings* list : lists) {
    for (const analysis::v1::Finding& alarm : *list)
      by_player[PlayerOf(model.log(), alarm)][alarm.action_index()] = &alarm;
  }
  const std::vector<std::pair<size_t, AlarmsByAction>> players(by_player.begin(), by_player.end());
  while (charts.size() < std::ssize(players)) charts.Add();
  OnEveryCore(players.size(), [&](size_t i) {
    charts[static_cast<int>(i)] = ChartPlayer(model, players[i].first, players[i].second);
  });
}

}  // namespace

analysis::v1::Report ReportOf(const LogModel& model, const LogModel* second,
                              analysis::v1::Analysis analysis) {
  analysis::v1::Report report;
  report.set_alarms(analysis.shifts_size());
  KeepStrongest(*analysis.mutable_shifts(), kReportedFindings);
  if (second != nullptr) {
    analysis::v1::Comparison& comparison = *analysis.mutable_comparison();
    report.set_gained(comparison.gained_size());
    report.set_lost(comparison.lost_size());
    KeepStrongest(*comparison.mutable_gained(), kReportedDifferences);
    KeepStrongest(*comparison.mutable_lost(), kReportedDifferences);
    AddCharts(*second, {&comparison.gained()}, *report.mutable_gained_charts());
  }
  AddCharts(model, {&analysis.shifts(), &analysis.comparison().lost()}, *report.mutable_charts());
  *report.mutable_analysis() = std::move(analysis);
  return report;
}

}  // namespace playvane
