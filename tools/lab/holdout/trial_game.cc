#include "tools/lab/holdout/trial_game.h"

#include "base/random.h"
#include "server/ops/experiment_report.h"

namespace playvane::lab {
namespace {

constexpr uint32_t kTrialGame = 1;
constexpr uint32_t kRevenueSymbol = 1;
constexpr int64_t kFirstTrialDay = 20'000;

}  // namespace

TrialGame::TrialGame(size_t players, uint64_t seed)
    : seed_(seed), today_ms_(kFirstTrialDay * kDayMs), records_(players) {
  SetRollout(0, /*shadow=*/true);
}

void TrialGame::SetRollout(double holdout, bool shadow) {
  v1::Game game;
  game.add_action_types("play");
  game.mutable_rollout()->set_holdout(holdout);
  game.mutable_rollout()->set_shadow(shadow);
  edition_ =
      std::make_unique<Edition>(edition_ != nullptr ? edition_->number() + 1 : 1,
                                Edition::Revise(edition_.get(), game, today_ms_), vocabulary_);
}

bool TrialGame::Treated(size_t player) const {
  return !edition_->experiment().shadow() &&
         edition_->GroupOf(SubSeed(seed_, player)) == v1::GROUP_TREATMENT;
}

void TrialGame::Play(size_t player, const DayOfPlay& play) {
  ExperimentRecord& record = records_.at(player);
  record.Play({*edition_, SubSeed(seed_, player), today_ms_ + kDayMs / 2, /*restored=*/false});
  record.Add([&](Amounts& amounts) {
    amounts.sessions += play.sessions;
    amounts.actions += play.actions;
    amounts.ms += 1000 * play.seconds;
    if (play.revenue != 0) amounts.MetricNamed(kRevenueSymbol) += play.revenue;
  });
  record.MoveTo(kTrialGame, changes_);
}

v1::GetSummaryResponse TrialGame::EndDay(double effect) {
  today_ms_ += kDayMs;
  std::vector<TallyRow> rows;
  changes_.MoveTo(rows);
  for (const TallyRow& row : rows) tallies_[{row.kind, row.period, row.a, row.b}] += row.value;
  const stored::v1::Experiment& experiment = edition_->experiment();
  std::vector<TallyRow> results;
  std::vector<TallyRow> cohorts;
  for (const auto& [key, value] : tallies_) {
    const auto [kind, period, a, b] = key;
    const TallyRow row{kTrialGame, kind, a, b, value, period};
    if (kind == TallyKind(Tally::kResult, 0) && period == experiment.number())
      results.push_back(row);
    if (kind == TallyKind(Tally::kCohort, 0) && period >= FirstOpenCohort(today_ms_))
      cohorts.push_back(row);
  }
  v1::GetSummaryResponse summary;
  ReportExperiment({experiment, today_ms_, /*running=*/true, results, cohorts,
                    [](uint32_t) { return "revenue"; }},
                   effect, summary);
  return summary;
}

}  // namespace playvane::lab
