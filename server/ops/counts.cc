#include "server/ops/counts.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "base/try.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

// A guest's checkpoint and their account's come apart, so a count can be below zero for a moment.
uint64_t Whole(double value) { return std::llround(std::max(value, 0.0)); }

// The counts that the players' rows add up to now.
absl::Status AddStanding(const TallyReader& tallies, v1::Totals& totals) {
  const TallyReader now = tallies.In(0);
  if (tallies.label != 0) {
    PV_ASSIGN(const auto rows,
              now.store.TalliesOf(now.game, TallyKind(Tally::kLabel, 0), now.label));
    for (const TallyRow& row : rows) {
      constexpr std::array kSetters = {&v1::Totals::set_sessions, &v1::Totals::set_actions,
                                       &v1::Totals::set_live_sessions};
      if (!tallies.dated() || row.b == kLabelLiveSessions)
        (totals.*kSetters.at(row.b))(Whole(row.value));
    }
    return absl::OkStatus();
  }
  PV_ASSIGN(const auto rows, now.Sums(Tally::kStanding));
  std::array<double, kStandingShifted + 1> counts{};
  for (const TallyRow& row : rows) counts.at(row.b) += row.value;
  totals.set_live_sessions(Whole(counts[kStandingLiveSessions]));
  if (tallies.dated()) return absl::OkStatus();
  totals.set_players(Whole(counts[kStandingPlayers]));
  totals.set_new_players(totals.players());
  totals.set_sessions(Whole(counts[kStandingSessions]));
  totals.set_actions(Whole(counts[kStandingActions]));
  totals.set_shifted_players(Whole(counts[kStandingShifted]));
  return absl::OkStatus();
}

// The days count a player once each. This takes away every day but their first in the span.
absl::Status CountPlayersOnce(const TallyReader& tallies, v1::Totals& totals) {
  TallyQuery query = tallies.Query(Tally::kComeback);
  query.least_a = tallies.first;
  PV_ASSIGN(const auto rows, tallies.store.Tallies(query));
  std::array counts = {static_cast<double>(totals.players()),
                       static_cast<double>(totals.shifted_players())};
  for (const TallyRow& row : rows) counts.at(row.b) -= row.value;
  totals.set_players(Whole(counts[Attendance::kPlayed]));
  totals.set_shifted_players(Whole(counts[Attendance::kShifted]));
  return absl::OkStatus();
}

}  // namespace

void Counts::AddPlay(const TallyRow& row) {
  const uint64_t count = Whole(row.value);
  if (row.a != 0) {
    metrics[row.a].at(row.b) = row.value;
    return;
  }
  if (row.b == kPlaySessions) totals.set_sessions(count);
  if (row.b == kPlayActions) totals.set_actions(count);
  if (row.b == kPlayMs) totals.set_play_seconds(row.value / 1000);
  if (row.b == kPlayPlayers) totals.set_players(count);
  if (row.b == kPlayNewPlayers) totals.set_new_players(count);
  if (row.b == kPlayShifted) totals.set_shifted_players(count);
}

void Counts::AddOutcome(const TallyRow& row) {
  const uint64_t count = Whole(row.value);
  const bool opened = row.b == v1::OUTCOME_UNSPECIFIED;
  totals.set_recovering(opened ? totals.recovering() + count : totals.recovering() - count);
  if (row.a == v1::SHIFT_KIND_UNMET && opened) totals.set_unmet(count);
  // In Outcome's order.
  constexpr std::array kSetters = {&v1::Totals::set_alarms, &v1::Totals::set_confirmed,
                                   &v1::Totals::set_dismissed, &v1::Totals::set_unresolved};
  if (row.a == v1::SHIFT_KIND_SHIFT) (totals.*kSetters.at(row.b))(count);
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::MetricTotal>> Counts::NamedMetrics(
    const GameView& view) const {
  google::protobuf::RepeatedPtrField<v1::MetricTotal> named;
  for (const auto& [symbol, values] : metrics) {
    PV_TRY(view.CatchUpWith(symbol));
    v1::MetricTotal& total = *named.Add();
    total.set_name(view.Text(symbol));
    total.set_sum(values[kMetricSum]);
    total.set_events(Whole(values[kMetricEvents]));
  }
  std::ranges::sort(named, {}, [](const v1::MetricTotal& total) { return total.name(); });
  return named;
}

absl::StatusOr<Counts> CountsOf(const TallyReader& tallies) {
  Counts counts;
  PV_ASSIGN(const auto outcomes, tallies.Sums(Tally::kOutcome));
  for (const TallyRow& row : outcomes) counts.AddOutcome(row);
  PV_ASSIGN(const auto play, tallies.Sums(Tally::kPlay));
  // From the game's first day on, every player is new once.
  const bool from_the_start = tallies.first <= DayOf(0);
  for (TallyRow row : play) {
    if (from_the_start && row.a == 0 && (row.b == kPlayPlayers || row.b == kPlayShifted)) continue;
    if (from_the_start && row.a == 0 && row.b == kPlayNewlyShifted) row.b = kPlayShifted;
    counts.AddPlay(row);
  }
  if (from_the_start) counts.totals.set_players(counts.totals.new_players());
  if (!from_the_start) PV_TRY(CountPlayersOnce(tallies, counts.totals));
  PV_TRY(AddStanding(tallies, counts.totals));
  return counts;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Day>> DaysOf(const GameView& view,
                                                                   const TallyReader& tallies) {
  std::map<uint32_t, Counts> counts;
  std::map<uint32_t, v1::Day> days;
  PV_ASSIGN(const auto play, tallies.ByPeriod(Tally::kPlay));
  for (const TallyRow& row : play) counts[row.period].AddPlay(row);
  if (counts.size() > limits::kDaysPerSummary) {
    return absl::InvalidArgumentError(absl::StrCat(
        "byDay is past the limit of ", limits::kDaysPerSummary, " days: give since and until"));
  }
  PV_ASSIGN(const auto outcomes, tallies.ByPeriod(Tally::kOutcome));
  for (const TallyRow& row : outcomes) counts[row.period].AddOutcome(row);
  PV_ASSIGN(auto favorites, tallies.ByPeriod(Tally::kFavorite));
  std::ranges::sort(favorites, {},
                    [](const TallyRow& row) { return std::pair(-row.value, row.a); });
  for (const TallyRow& row : favorites) {
    PV_TRY(view.CatchUpWith(row.a));
    v1::NameCount& favorite = *days[row.period].add_favorites();
    favorite.set_name(view.Text(row.a));
    favorite.set_count(Whole(row.value));
  }
  PV_ASSIGN(const auto distractions, tallies.ByPeriod(Tally::kDistraction));
  PV_ASSIGN(const auto content, tallies.ByPeriod(Tally::kContent));
  std::map<uint32_t, std::array<double, 4>> uses;
  for (const TallyRow& row : distractions) uses[row.period].at(row.b) += row.value;
  for (const TallyRow& row : content) uses[row.period].at(2 + row.b) += row.value;

  google::protobuf::RepeatedPtrField<v1::Day> listed;
  for (const auto& [number, counted] : counts) {
    v1::Day& day = *listed.Add() = std::move(days[number]);
    day.set_date(absl::FormatCivilTime(absl::CivilDay(1970, 1, 1) + number));
    *day.mutable_totals() = counted.totals;
    PV_ASSIGN(*day.mutable_metric_totals(), counted.NamedMetrics(view));
    const auto [placed, taken, shown, chosen] = uses[number];
    day.set_placed(Whole(placed));
    day.set_taken(Whole(taken));
    day.set_content_shown(Whole(shown));
    day.set_content_taken(Whole(chosen));
  }
  return listed;
}

}  // namespace playvane
