// What the contents of columns say, where their names do not settle their roles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/logs/columns/column_sample.h"

namespace playvane {

// A column that has no role yet.
struct SpareColumn {
  size_t number;
  const std::string& name;
  const ColumnSample& sample;
};
using SpareColumns = std::span<const SpareColumn>;

// Each list has the columns' numbers.
struct ClockGuess {
  // Those that hold the time of each action, by all appearances.
  std::vector<size_t> likely;
  // Those that might, and by which the file is not in order.
  std::vector<size_t> doubtful;
};
// `players` says whose each row is, and may be null.
ClockGuess GuessClock(SpareColumns columns, const ColumnSample* players);

// Those that hold a day with no time of day.
std::vector<size_t> GuessDays(SpareColumns columns);

// Those with a few values that come again and again, as actions do.
struct ActionGuess {
  // With a name such as "verb".
  std::vector<size_t> likely;
  std::vector<size_t> possible;
};
ActionGuess GuessAction(SpareColumns columns, const ColumnSample* players);

// Whether every row has the same word, and it is one such as "track" or "custom", which no action
// is called. Any other word may be the action in a file that holds one kind of action.
bool IsOneKindOfRow(const ColumnSample& sample);
// Whether the column may sort rows into kinds such as "track" and "identify", and not say what
// the player did.
bool LooksLikeEnvelope(const ColumnSample& sample);

}  // namespace playvane
