#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace playvane {

// The cells that one column has in the first rows of a file, and what they look like.
class ColumnSample {
 public:
  static constexpr uint64_t kMostRows = 4'096;
  // With fewer, a column may have one value by chance.
  static constexpr size_t kTellingCells = 20;

  // What at least four cells in five are.
  enum class Kind : uint8_t { kText, kNumber, kTimeOfDay, kUnixTime, kWrittenDate };

  // How the value moves from each of a player's rows to their next.
  struct Trend {
    size_t moves() const { return up + down; }
    size_t steps() const { return up + down + same; }

    size_t up = 0;
    size_t down = 0;
    size_t same = 0;
  };

  // Rows come in rising order.
  void Add(uint64_t row, std::string_view cell);

  size_t size() const { return cells_.size(); }
  // The column must not be empty.
  const std::string& first() const { return cells_.front().text; }
  size_t Distinct() const;
  // The share of the cells that have the commonest value.
  double CommonestShare() const;
  Kind kind() const;
  // Letter case does not count.
  bool Has(const std::string& text) const;
  // Whether each player keeps to one value, and some have several rows to show it.
  bool IsFixedWithin(const ColumnSample& players) const;
  // Whether any cell is a whole number.
  bool HasOrder() const;
  // Among the cells that are times or numbers. Without `players`, all rows are one player's.
  Trend TrendWithin(const ColumnSample* players) const;

 private:
  struct Cell {
    uint64_t row;
    std::string text;
  };

  std::string_view At(uint64_t row) const;

  std::vector<Cell> cells_;
};

}  // namespace playvane
