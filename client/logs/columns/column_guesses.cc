#include "client/logs/columns/column_guesses.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "client/logs/columns/column_names.h"

namespace playvane {
namespace {

enum class Likeness : uint8_t { kNone, kDoubtful, kLikely };

Likeness LikenessOfDates(const SpareColumn& column, const ColumnSample::Trend& trend) {
  if (Hints(column.name, NameHint::kDay)) return Likeness::kLikely;
  // One value for each player is a fact about them, such as when they signed up.
  if (trend.moves() == 0 && trend.steps() > 0) return Likeness::kNone;
  const bool moves_often = trend.moves() * 2 > trend.steps();
  const bool reads_as_time =
      Hints(column.name, NameHint::kTime) || column.sample.kind() != ColumnSample::Kind::kUnixTime;
  if (reads_as_time && (moves_often || !Hints(column.name, NameHint::kOtherTime))) {
    return Likeness::kLikely;
  }
  // Ids of ten or thirteen digits read as Unix times too.
  const bool is_disordered = trend.down > trend.up || (moves_often && trend.down * 4 > trend.up);
  return is_disordered ? Likeness::kDoubtful : Likeness::kNone;
}

Likeness LikenessOfNumbers(const SpareColumn& column, const ColumnSample::Trend& trend) {
  constexpr size_t kTellingFalls = 10;
  const bool is_timed = Hints(column.name, NameHint::kTime);
  const bool is_counter = Hints(column.name, NameHint::kCounter);
  const bool climbs = trend.down * 10 <= trend.up && trend.up * 2 > trend.steps();
  const bool falls = trend.up * 10 <= trend.down && trend.down * 2 > trend.steps();
  // A column of durations neither climbs nor falls.
  if (is_timed && !is_counter && trend.moves() >= kTellingFalls && climbs) return Likeness::kLikely;
  const bool is_disordered = is_counter ? trend.down * 2 > trend.up : falls;
  return is_disordered && trend.down >= kTellingFalls ? Likeness::kDoubtful : Likeness::kNone;
}

bool HasKindOfRow(const ColumnSample& sample) {
  constexpr std::array kKinds = {"track",        "custom",    "event",     "design",
                                 "struct",       "unstruct",  "gameplay",  "game_event",
                                 "custom_event", "analytics", "telemetry", "_doc"};
  return std::ranges::any_of(kKinds, [&](const char* kind) { return sample.Has(kind); });
}

// A time in a spelling that cannot be read.
bool LooksLikeUnreadTime(const SpareColumn& column) {
  constexpr int kLeastDigits = 8;
  const std::string& cell = column.sample.first();
  return Hints(column.name, NameHint::kTime) && !Hints(column.name, NameHint::kOtherTime) &&
         column.sample.Distinct() * 2 > column.sample.size() &&
         absl::c_count_if(cell, absl::ascii_isdigit) >= kLeastDigits;
}

}  // namespace

ClockGuess GuessClock(SpareColumns columns, const ColumnSample* players) {
  using enum ColumnSample::Kind;
  ClockGuess guess;
  // Each with how often it moves.
  std::vector<std::pair<size_t, size_t>> dates;
  std::vector<size_t> others;
  for (const SpareColumn& column : columns) {
    const ColumnSample::Kind kind = column.sample.kind();
    if (kind == kText) {
      if (LooksLikeUnreadTime(column)) guess.doubtful.push_back(column.number);
      continue;
    }
    const ColumnSample::Trend trend = column.sample.TrendWithin(players);
    const Likeness likeness =
        kind == kNumber ? LikenessOfNumbers(column, trend) : LikenessOfDates(column, trend);
    if (likeness == Likeness::kDoubtful) guess.doubtful.push_back(column.number);
    if (likeness != Likeness::kLikely) continue;
    if (kind == kNumber) {
      others.push_back(column.number);
    } else {
      dates.emplace_back(trend.moves(), column.number);
    }
  }
  // A day yields to a time.
  const size_t most_moves = dates.empty() ? 0 : std::ranges::max(dates).first;
  for (const auto& [moves, number] : dates) {
    if (moves * 2 >= most_moves) guess.likely.push_back(number);
  }
  if (guess.likely.empty()) guess.likely = std::move(others);
  return guess;
}

std::vector<size_t> GuessDays(SpareColumns columns) {
  std::vector<size_t> days;
  for (const SpareColumn& column : columns) {
    if (column.sample.kind() == ColumnSample::Kind::kWrittenDate &&
        column.sample.first().find(':') == std::string::npos &&
        !Hints(column.name, NameHint::kOtherTime)) {
      days.push_back(column.number);
    }
  }
  return days;
}

ActionGuess GuessAction(SpareColumns columns, const ColumnSample* players) {
  ActionGuess guess;
  // By how many values each has, since a game has fewer types than players or places.
  std::multimap<size_t, size_t> possible;
  for (const SpareColumn& column : columns) {
    const ColumnSample& sample = column.sample;
    const size_t distinct = sample.Distinct();
    const bool repeats =
        sample.size() < ColumnSample::kTellingCells || distinct * 2 <= sample.size();
    if (distinct < 2 || !repeats || sample.kind() > ColumnSample::Kind::kNumber) continue;
    // A player's own name or country is no action.
    if (players != nullptr && sample.IsFixedWithin(*players)) continue;
    if (Hints(column.name, NameHint::kAction)) {
      guess.likely.push_back(column.number);
    } else if (sample.kind() == ColumnSample::Kind::kText) {
      possible.emplace(distinct, column.number);
    }
  }
  for (const auto& [distinct, number] : possible) guess.possible.push_back(number);
  return guess;
}

bool IsOneKindOfRow(const ColumnSample& sample) {
  return sample.size() >= ColumnSample::kTellingCells && sample.Distinct() == 1 &&
         HasKindOfRow(sample);
}

bool LooksLikeEnvelope(const ColumnSample& sample) {
  constexpr double kNearlyAll = 0.9;
  return sample.size() >= ColumnSample::kTellingCells &&
         (sample.CommonestShare() >= kNearlyAll || HasKindOfRow(sample));
}

}  // namespace playvane
