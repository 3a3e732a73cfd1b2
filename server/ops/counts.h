// A summary's totals, for all time, for a span, and day by day.
#pragma once

#include <array>
#include <map>
#include <span>

#include "server/ops/game_view.h"

namespace playvane {

struct Counts {
  // Takes in a row of Tally::kPlay or Tally::kOutcome.
  void AddPlay(const TallyRow& row, uint32_t label);
  void AddOutcome(const TallyRow& row);
  // In order of name.
  absl::StatusOr<google::protobuf::RepeatedPtrField<v1::MetricTotal>> NamedMetrics(
      const GameView& view) const;

  v1::Totals totals;
  std::array<uint64_t, kPlayNewToGame + 1> play{};    // By PlayCount.
  std::map<uint32_t, std::array<double, 2>> metrics;  // By symbol and MetricCount.
};

absl::StatusOr<Counts> CountsOf(const TallyReader& tallies);

// Players by favourite, commonest first, from rows of Tally::kFavorite. A type that has been
// renamed counts under its present name.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::NameCount>> FavoritesOf(
    const GameView& view, std::span<const TallyRow> rows);

// The `most` commonest, likewise by present names.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Flow>> FlowsOf(const GameView& view,
                                                                     const TallyReader& tallies,
                                                                     size_t most);

// `tallies` must be dated.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Day>> DaysOf(const GameView& view,
                                                                   const TallyReader& tallies);

}  // namespace playvane
