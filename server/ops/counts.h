// A summary's totals, for all time, for a span, and day by day.
#pragma once

#include <array>
#include <map>

#include "server/ops/game_view.h"

namespace playvane {

struct Counts {
  // Takes in a row of Tally::kPlay or Tally::kOutcome.
  void AddPlay(const TallyRow& row);
  void AddOutcome(const TallyRow& row);
  // In order of name.
  absl::StatusOr<google::protobuf::RepeatedPtrField<v1::MetricTotal>> NamedMetrics(
      const GameView& view) const;

  v1::Totals totals;
  std::map<uint32_t, std::array<double, 2>> metrics;  // By symbol and MetricCount.
};

absl::StatusOr<Counts> CountsOf(const TallyReader& tallies);

// `tallies` must be dated.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Day>> DaysOf(const GameView& view,
                                                                   const TallyReader& tallies);

}  // namespace playvane
