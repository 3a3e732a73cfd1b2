#include "server/engine/tallies/enrolment.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "server/engine/tallies/experiment_sums.h"

namespace playvane {
namespace {

constexpr uint32_t kVisitBits = 64;

uint64_t Later(uint64_t visits, uint32_t days) { return days < kVisitBits ? visits << days : 0; }

OutcomeSums Products(double y, double x, double players = 0) {
  return {players, y, y * y, x, x * x, x * y};
}

GroupSums SumsOf(const Enrolment& enrolment) {
  const Amounts& during = enrolment.during;
  const auto& before = enrolment.before;
  const auto returned = [&](bool did) {
    return did ? ReturnSums::Returned{1, before.days} : ReturnSums::Returned();
  };
  GroupSums sums{.returns = {1, before.days, before.days * before.days},
                 .ever = returned(enrolment.last_visit_day > enrolment.day),
                 .days = during.days,
                 .actions = Products(during.actions, before.actions),
                 .sessions = Products(during.sessions, before.sessions),
                 .ms = Products(during.ms, before.ms),
                 .yy = during.actions * during.sessions,
                 .xx = before.actions * before.sessions,
                 .xy = before.actions * during.sessions,
                 .yx = during.actions * before.sessions};
  for (size_t i = 0; i < kReturnDays.size(); ++i)
    sums.returns.on_day[i] = returned((enrolment.visits >> kReturnDays[i] & 1) != 0);
  return sums;
}

template <typename Sums>
void AddUnderLabels(const Enrolment& enrolment, uint32_t game, TallyKey key, const Sums& sums,
                    TallyChanges& changes) {
  const auto numbers = std::bit_cast<NumbersOf<Sums>>(sums);
  if (numbers == NumbersOf<Sums>()) return;
  ForGameAndLabels(enrolment.labels, [&](uint32_t label) {
    key.label = label;
    changes.AddRun(game, key, numbers);
  });
}

// Only the sums of a whole experiment tell the exposed from the rest of the holdout.
uint32_t SideOf(const Enrolment& enrolment) { return std::min(enrolment.group, v1::GROUP_HOLDOUT); }

void AddPlay(const Enrolment& enrolment, uint32_t game, const GroupSums& sums,
             TallyChanges& changes) {
  AddUnderLabels(enrolment, game,
                 {Tally::kResult, 0, ResultPlace(enrolment.group), 0, enrolment.experiment}, sums,
                 changes);
  AddUnderLabels(
      enrolment, game,
      {Tally::kCohort, enrolment.experiment, ResultPlace(SideOf(enrolment)), 0, enrolment.day},
      sums.returns, changes);
}

void AddMetrics(const Enrolment& enrolment, uint32_t game, double sign, TallyChanges& changes) {
  Amounts before = enrolment.before;
  Amounts during = enrolment.during;
  during.Add(before, 0);
  for (const auto& [symbol, y] : during.metrics) {
    const double x = before.MetricNamed(symbol);
    OutcomeSums sums;
    AddSums(sums, Products(y, x, 1), sign);
    const uint32_t size = SizeOfAmount(std::max(std::abs(y), std::abs(x)));
    AddUnderLabels(
        enrolment, game,
        {Tally::kResult, symbol, MetricPlace(SideOf(enrolment), size), 0, enrolment.experiment},
        sums, changes);
  }
}

}  // namespace

double& Amounts::MetricNamed(uint32_t symbol) {
  const auto found = std::ranges::find(metrics, symbol, &Metric::symbol);
  return (found != metrics.end() ? *found : metrics.emplace_back(Metric{symbol})).value;
}

void Amounts::Add(const Amounts& other, double factor) {
  actions += factor * other.actions;
  ms += factor * other.ms;
  sessions += factor * other.sessions;
  days += factor * other.days;
  for (const Metric& metric : other.metrics) MetricNamed(metric.symbol) += factor * metric.value;
}

void Enrolment::NoteVisit(uint32_t visit_day) {
  if (visit_day < day) return;
  visits |= Later(1, visit_day - day);
  last_visit_day = std::max(last_visit_day, visit_day);
}

void Enrolment::JoinDays(const Enrolment& other) {
  if (other.day <= day) {
    visits = Later(visits, day - other.day);
    day = other.day;
    labels = other.labels;
  }
  visits |= Later(other.visits, other.day - day);
  last_visit_day = std::max(last_visit_day, other.last_visit_day);
}

void Enrolment::Replace(const Enrolment& earlier, uint32_t game, TallyChanges& changes) const {
  if (experiment == 0 && earlier.experiment == 0) return;
  const bool same_rows = std::tie(experiment, group, day, labels) ==
                         std::tie(earlier.experiment, earlier.group, earlier.day, earlier.labels);
  // Subtracting here, and not among other players' sums, leaves exact zeros, which write no row.
  GroupSums sums = SumsOf(*this);
  GroupSums withdrawn;
  AddSums(same_rows ? sums : withdrawn, SumsOf(earlier), -1);
  if (experiment != 0) AddPlay(*this, game, sums, changes);
  if (earlier.experiment != 0 && !same_rows) AddPlay(earlier, game, withdrawn, changes);
  if (same_rows && during.metrics == earlier.during.metrics &&
      before.metrics == earlier.before.metrics)
    return;
  AddMetrics(earlier, game, -1, changes);
  AddMetrics(*this, game, 1, changes);
}

}  // namespace playvane
