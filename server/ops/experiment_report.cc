#include "server/ops/experiment_report.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "base/days.h"
#include "server/engine/tallies/experiment_sums.h"
#include "server/ops/messages.h"

namespace playvane {
namespace {

// The chance that any of an experiment's differences ever misses the truth is 5%. Half of that is
// shared by Playvane's measures, and half by the game's own.
constexpr double kHalfRisk = 0.025;
constexpr double kMeasures = 5 + kReturnDays.size();

// The treatment group's, and the holdout's.
template <typename Sums>
using Sides = std::array<Sums, 2>;
using MetricSums = std::map<uint32_t, Sides<OutcomeSums>>;  // By size.

template <typename Sums>
void AddRow(const TallyRow& row, Sums& sums) {
  auto numbers = std::bit_cast<NumbersOf<Sums>>(sums);
  numbers.at(row.b % kRunRoom) += row.value;
  sums = std::bit_cast<Sums>(numbers);
}

OutcomeSums For(OutcomeSums sums, double players) {
  sums.players = players;
  return sums;
}

OutcomeSums PlaySeconds(const GroupSums& group) {
  const OutcomeSums& ms = group.ms;
  return {group.returns.players, ms.y / 1e3, ms.yy / 1e6, ms.x / 1e3, ms.xx / 1e6, ms.xy / 1e6};
}

// A ratio of two means, as a mean over players, by the delta method. One player's sessions are
// alike, so treating sessions as the units would give too narrow an interval. `usual` is the ratio
// before the experiment.
OutcomeSums ActionsPerSession(const GroupSums& group, double usual) {
  const auto& [actions, sessions] = std::tie(group.actions, group.sessions);
  const double n = group.returns.players;
  if (sessions.y <= 0) return {};
  const double ratio = actions.y / sessions.y;
  const double scale = n / sessions.y;
  const double x = actions.x - usual * sessions.x;
  return {.players = n,
          .y = n * ratio,
          .yy = (actions.yy - 2 * ratio * group.yy + ratio * ratio * sessions.yy) * scale * scale +
                n * ratio * ratio,
          .x = x,
          .xx = actions.xx - 2 * usual * group.xx + usual * usual * sessions.xx,
          .xy = (actions.xy - usual * group.yx - ratio * group.xy + ratio * usual * sessions.xy) *
                    scale +
                ratio * x};
}

v1::Interval ToInterval(const Bounds& bounds) {
  return IntervalOf(bounds.value, bounds.low, bounds.high);
}

// For what cannot be below zero.
std::optional<Bounds> AmountOf(const OutcomeSums& group, double width) {
  std::optional<Bounds> mean = MeanOf(group, width);
  if (mean) mean->low = std::max(mean->low, 0.0);
  return mean;
}

class Report {
 public:
  Report(const ExperimentTallies& tallies, double effect) : tallies_(tallies), effect_(effect) {
    for (const TallyRow& row : tallies.results) {
      const uint32_t run = row.b / kRunRoom;
      if (row.a == 0) {
        AddRow(row, groups_.at(run - 1));
      } else {
        AddRow(row,
               metrics_[tallies.name_of(row.a)][run % kMetricSizes].at(run / kMetricSizes - 1));
      }
    }
    for (const TallyRow& row : tallies.cohorts) {
      if (row.a == tallies.experiment.number())
        AddRow(row, cohorts_[row.period].at(row.b / kRunRoom - 1));
    }
    // Who is exposed depends on how they play, so leaving them out would invent an effect.
    sides_ = {groups_[0], groups_[1]};
    AddSums(sides_[1], groups_[2]);
    all_ = sides_[0];
    AddSums(all_, sides_[1]);
  }

  void AddGroups(v1::GetSummaryResponse& summary) const {
    for (const v1::Group group : {v1::GROUP_TREATMENT, v1::GROUP_HOLDOUT, v1::GROUP_EXPOSED}) {
      const GroupSums& sums = groups_.at(group - 1);
      if (group == v1::GROUP_EXPOSED && sums.returns.players < 1) break;
      v1::GroupResult& result = *summary.add_groups();
      result.set_group(group);
      result.set_players(std::llround(std::max(sums.returns.players, 0.0)));
      if (const auto ratio = AmountOf(ActionsPerSession(sums, 0), MeasureWidth()))
        *result.mutable_actions_per_session() = ToInterval(*ratio);
      if (const auto share = ShareOf(sums.returns.Of(sums.ever), MeasureWidth()))
        *result.mutable_return_rate() = ToInterval(*share);
    }
    summary.set_uneven_groups(
        Uneven(sides_[1].returns.players, all_.returns.players, tallies_.experiment.holdout()));
  }

  void AddMeasures(v1::GetSummaryResponse& summary) const {
    const auto add = [&](const std::string& name, auto sums_of, auto level,
                         double step) -> const v1::MeasureResult& {
      return *summary.add_measures() = Compare(name, {sums_of(sides_[0]), sums_of(sides_[1])},
                                               level, MeasureWidth(), step);
    };
    const auto total = [](OutcomeSums GroupSums::*member) {
      return [member](const GroupSums& side) { return For(side.*member, side.returns.players); };
    };
    add("playSeconds", PlaySeconds, AmountOf, 0);
    add("sessions", total(&GroupSums::sessions), AmountOf, 1);
    add("actions", total(&GroupSums::actions), AmountOf, 1);
    const double usual = all_.sessions.x > 0 ? all_.actions.x / all_.sessions.x : 0;
    const auto& ratio = add(
        "actionsPerSession", [&](const GroupSums& side) { return ActionsPerSession(side, usual); },
        AmountOf, 0);
    if (ratio.has_difference())
      *summary.mutable_actions_per_session_difference() = ratio.difference();
    const auto& returns = add(
        "returnRate", [](const GroupSums& side) { return side.returns.Of(side.ever); }, ShareOf, 1);
    if (returns.has_difference()) *summary.mutable_return_rate_difference() = returns.difference();
    for (size_t i = 0; i < kReturnDays.size(); ++i) *summary.add_measures() = CompareReturns(i);
  }

  void AddMetrics(v1::GetSummaryResponse& summary) const {
    double intervals = 0;
    for (const auto& [name, sizes] : metrics_) intervals += FirstOfLargest(sizes) ? 2 : 1;
    for (const auto& [name, sizes] : metrics_) {
      const double width = AnytimeWidth(all_.days, kHalfRisk / intervals);
      const Sides<OutcomeSums> everyone = Below(sizes, kMetricSizes);
      v1::MeasureResult& result = *summary.add_metrics() =
          Compare(name, everyone, MeanOf, width, 0);
      const std::optional<uint32_t> first = FirstOfLargest(sizes);
      if (!first) continue;
      const Sides<OutcomeSums> others = Below(sizes, *first);
      v1::WithoutLargest& without = *result.mutable_without_largest();
      without.set_players(
          std::llround(all_.returns.players - others[0].players - others[1].players));
      without.set_least(LeastOfSize(*first));
      *without.mutable_difference() =
          ToInterval(DifferenceOf(others[0], others[1], width).value_or(Bounds()));
    }
  }

 private:
  using Level = std::optional<Bounds> (*)(const OutcomeSums&, double);

  // A player's totals go on growing, so each day that they play is taken as new evidence.
  double MeasureWidth() const { return AnytimeWidth(all_.days, kHalfRisk / kMeasures); }

  // Players who enrolled yesterday. On its first day the regulars all do, which is no guide.
  double Rate() const {
    const uint32_t yesterday = DayOf(tallies_.until_ms) - 1;
    const auto cohort = cohorts_.find(yesterday);
    if (!tallies_.running || cohort == cohorts_.end() ||
        yesterday <= DayOf(tallies_.experiment.start_ms()))
      return 0;
    return cohort->second[0].players + cohort->second[1].players;
  }

  // A player counts towards it `wait_days` after they enrol.
  v1::MeasureResult Compare(const std::string& name, const Sides<OutcomeSums>& sides, Level level,
                            double width, double step, double wait_days = 0) const {
    v1::MeasureResult result;
    const double players = sides[0].players + sides[1].players;
    result.set_name(name);
    result.set_players(std::llround(std::max(players, 0.0)));
    if (const auto bounds = level(sides[0], width))
      *result.mutable_treatment() = ToInterval(*bounds);
    if (const auto bounds = level(sides[1], width)) *result.mutable_holdout() = ToInterval(*bounds);
    const std::optional<Bounds> difference = DifferenceOf(sides[0], sides[1], width, step);
    if (!difference) return result;
    *result.mutable_difference() = ToInterval(*difference);
    const double effect = effect_ * std::abs(result.holdout().value());
    constexpr double kMostPlayers = 1e15;
    if (effect == 0) return result;
    const double needed =
        std::min(std::ceil(PlayersToShow(effect, *difference, players, width)), kMostPlayers);
    result.set_players_needed(static_cast<uint64_t>(needed));
    if (needed <= players) {
      result.set_days_to_show(0);
    } else if (const double rate = Rate(); rate > 0) {
      const double enrolled = all_.returns.players;
      result.set_days_to_show(needed > enrolled
                                  ? (needed - enrolled) / rate + wait_days
                                  : wait_days * (needed - players) / (enrolled - players));
    }
    return result;
  }

  v1::MeasureResult CompareReturns(size_t index) const {
    const uint32_t days = kReturnDays.at(index);
    Sides<OutcomeSums> sides;
    for (size_t side = 0; side < sides.size(); ++side) {
      ReturnSums sums = sides_.at(side).returns;
      for (const auto& [day, cohort] : cohorts_) {
        if (day + days >= DayOf(tallies_.until_ms)) AddSums(sums, cohort.at(side), -1);
      }
      sides.at(side) = sums.Of(sums.on_day.at(index));
    }
    const double width = AnytimeWidth(sides[0].players + sides[1].players, kHalfRisk / kMeasures);
    return Compare(absl::StrCat("day", days), sides, ShareOf, width, 1, days + 1);
  }

  // The sums of everyone but the players of size `first` and above. One with no amount has zero.
  Sides<OutcomeSums> Below(const MetricSums& sizes, uint32_t first) const {
    Sides<OutcomeSums> sums;
    for (size_t side = 0; side < sums.size(); ++side) {
      double players = sides_.at(side).returns.players;
      for (const auto& [size, sides] : sizes) {
        // A size that everyone has left holds only rounding errors.
        if (sides.at(side).players < 1) continue;
        size < first ? void(sums.at(side) += sides.at(side))
                     : void(players -= sides.at(side).players);
      }
      sums.at(side).players = players;
    }
    return sums;
  }

  // The size from which players are left out, if leaving out a few at least halves the variance.
  std::optional<uint32_t> FirstOfLargest(const MetricSums& sizes) const {
    // Of those who have an amount: one in a hundred or, up to five, one in ten.
    double having = 0;
    for (const auto& [size, sides] : sizes) having += sides[0].players + sides[1].players;
    double few = std::max(having / 100, std::min(having / 10, 5.0));
    uint32_t first = kMetricSizes;
    for (auto it = sizes.rbegin(); it != sizes.rend(); ++it) {
      const double players = it->second[0].players + it->second[1].players;
      if ((few -= players) < 0) break;
      if (players > 0) first = it->first;
    }
    const auto error = [&](uint32_t from) {
      const Sides<OutcomeSums> sums = Below(sizes, from);
      const std::optional<Bounds> difference = DifferenceOf(sums[0], sums[1], 1);
      return difference ? difference->high - difference->value : NAN;
    };
    return error(first) * std::numbers::sqrt2 < error(kMetricSizes) ? std::optional(first)
                                                                    : std::nullopt;
  }

  const ExperimentTallies& tallies_;
  const double effect_;
  std::array<GroupSums, 3> groups_;  // Treatment, holdout and exposed.
  Sides<GroupSums> sides_;
  GroupSums all_;
  std::map<uint32_t, Sides<ReturnSums>> cohorts_;  // By day.
  std::map<std::string, MetricSums> metrics_;
};

}  // namespace

uint32_t FirstOpenCohort(int64_t until_ms) { return DayOf(until_ms - kReturnDays.back() * kDayMs); }

void ReportExperiment(const ExperimentTallies& tallies, double effect,
                      v1::GetSummaryResponse& summary) {
  const Report report(tallies, effect);
  report.AddGroups(summary);
  report.AddMeasures(summary);
  report.AddMetrics(summary);
}

}  // namespace playvane
