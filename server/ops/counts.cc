#include "server/ops/counts.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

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

absl::StatusOr<std::string> PresentType(const GameView& view, uint32_t symbol) {
  PV_TRY(view.CatchUpWith(symbol));
  return view.edition->PresentName(view.Text(symbol));
}

// Adds up the rows that have the same `Key`, which `key_of` gives. The largest come first, and
// equal ones stay in the order of their rows.
template <typename Key, typename KeyOf>
absl::StatusOr<std::vector<std::pair<Key, double>>> MergedRows(std::span<const TallyRow> rows,
                                                               KeyOf key_of) {
  std::vector<std::pair<Key, double>> sums;
  std::map<Key, size_t> places;
  for (const TallyRow& row : rows) {
    PV_ASSIGN(const Key key, key_of(row));
    const auto [place, is_new] = places.try_emplace(key, sums.size());
    if (is_new) sums.emplace_back(key, 0);
    sums[place->second].second += row.value;
  }
  std::erase_if(sums, [](const auto& sum) { return Whole(sum.second) == 0; });
  std::ranges::stable_sort(sums, std::greater(), &std::pair<Key, double>::second);
  return sums;
}

}  // namespace

void Counts::AddPlay(const TallyRow& row, uint32_t label) {
  const uint64_t count = Whole(row.value);
  if (row.a != 0) {
    metrics[row.a].at(row.b) = row.value;
    return;
  }
  play.at(row.b) = count;
  if (row.b == kPlaySessions) totals.set_sessions(count);
  if (row.b == kPlayActions) totals.set_actions(count);
  if (row.b == kPlayMs) totals.set_play_seconds(row.value / 1000);
  if (row.b == kPlayPlayers) totals.set_players(count);
  if (row.b == (label == 0 ? kPlayFirstVisits : kPlayNewToGame)) totals.set_new_players(count);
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
  // From the game's first day on, every player has one first visit.
  const bool from_the_start = tallies.first <= DayOf(0);
  for (TallyRow row : play) {
    if (from_the_start && row.a == 0 && (row.b == kPlayPlayers || row.b == kPlayShifted)) continue;
    if (from_the_start && row.a == 0 && row.b == kPlayNewlyShifted) row.b = kPlayShifted;
    counts.AddPlay(row, tallies.label);
  }
  if (from_the_start) counts.totals.set_players(counts.play[kPlayFirstVisits]);
  if (!from_the_start) PV_TRY(CountPlayersOnce(tallies, counts.totals));
  PV_TRY(AddStanding(tallies, counts.totals));
  return counts;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::NameCount>> FavoritesOf(
    const GameView& view, std::span<const TallyRow> rows) {
  const auto type_of = [&](const TallyRow& row) { return PresentType(view, row.a); };
  PV_ASSIGN(const auto sums, MergedRows<std::string>(rows, type_of));
  google::protobuf::RepeatedPtrField<v1::NameCount> favorites;
  for (const auto& [type, players] : sums) {
    v1::NameCount& favorite = *favorites.Add();
    favorite.set_name(type);
    favorite.set_count(Whole(players));
  }
  return favorites;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Flow>> FlowsOf(const GameView& view,
                                                                     const TallyReader& tallies,
                                                                     size_t most) {
  using Types = std::pair<std::string, std::string>;
  const auto types_of = [&](const TallyRow& row) -> absl::StatusOr<Types> {
    PV_ASSIGN(const std::string from, PresentType(view, row.a));
    PV_ASSIGN(const std::string to, PresentType(view, row.b));
    return Types(from, to);
  };
  PV_ASSIGN(const auto rows, tallies.Sums(Tally::kFlow));
  PV_ASSIGN(const auto sums, MergedRows<Types>(rows, types_of));
  google::protobuf::RepeatedPtrField<v1::Flow> flows;
  for (const auto& [types, shifts] : std::span(sums).first(std::min(most, sums.size()))) {
    v1::Flow& flow = *flows.Add();
    flow.set_from_type(types.first);
    flow.set_to_type(types.second);
    flow.set_count(Whole(shifts));
  }
  return flows;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Day>> DaysOf(const GameView& view,
                                                                   const TallyReader& tallies) {
  std::map<uint32_t, Counts> counts;
  PV_ASSIGN(const auto play, tallies.ByPeriod(Tally::kPlay));
  for (const TallyRow& row : play) counts[row.period].AddPlay(row, tallies.label);
  if (counts.size() > limits::kDaysPerSummary) {
    return absl::InvalidArgumentError(absl::StrCat(
        "byDay is past the limit of ", limits::kDaysPerSummary, " days: give since and until"));
  }
  PV_ASSIGN(const auto outcomes, tallies.ByPeriod(Tally::kOutcome));
  for (const TallyRow& row : outcomes) counts[row.period].AddOutcome(row);
  PV_ASSIGN(const auto favorite_rows, tallies.ByPeriod(Tally::kFavorite));
  std::map<uint32_t, std::vector<TallyRow>> favorites;
  for (const TallyRow& row : favorite_rows) favorites[row.period].push_back(row);

  google::protobuf::RepeatedPtrField<v1::Day> listed;
  for (const auto& [number, counted] : counts) {
    v1::Day& day = *listed.Add();
    day.set_date(absl::FormatCivilTime(absl::CivilDay(1970, 1, 1) + number));
    *day.mutable_totals() = counted.totals;
    PV_ASSIGN(*day.mutable_metric_totals(), counted.NamedMetrics(view));
    std::ranges::sort(favorites[number], {}, &TallyRow::a);
    PV_ASSIGN(*day.mutable_favorites(), FavoritesOf(view, favorites[number]));
    day.set_placed(counted.play[kPlayPlaced]);
    day.set_taken(counted.play[kPlayTaken]);
    day.set_content_shown(counted.play[kPlayContentShown]);
    day.set_content_taken(counted.play[kPlayContentTaken]);
  }
  return listed;
}

}  // namespace playvane
