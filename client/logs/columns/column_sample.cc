#include "client/logs/columns/column_sample.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/logs/log_values.h"

namespace playvane {
namespace {

ColumnSample::Kind KindOfCell(const std::string& cell) {
  using enum ColumnSample::Kind;
  double number = 0;
  const bool is_number = absl::SimpleAtod(cell, &number);
  const std::optional<LogTime> time = ParseLogTime(cell, /*allow_two_meanings=*/true);
  if (time && time->is_date) return is_number ? kUnixTime : kWrittenDate;
  if (absl::StrContains(cell, ':') && ParseLogTime("2000-01-01 " + cell)) return kTimeOfDay;
  return is_number || time ? kNumber : kText;
}

}  // namespace

void ColumnSample::Add(uint64_t row, std::string_view cell) {
  if (row <= kMostRows && (cells_.empty() || cells_.back().row < row)) {
    cells_.push_back({row, std::string(cell)});
  }
}

size_t ColumnSample::Distinct() const {
  std::set<std::string_view> seen;
  for (const Cell& cell : cells_) seen.insert(cell.text);
  return seen.size();
}

double ColumnSample::CommonestShare() const {
  std::map<std::string_view, size_t> counts;
  size_t most = 0;
  for (const Cell& cell : cells_) most = std::max(most, ++counts[cell.text]);
  return static_cast<double>(most) / static_cast<double>(std::max<size_t>(size(), 1));
}

ColumnSample::Kind ColumnSample::kind() const {
  // Finding that text is no time is slow.
  constexpr size_t kCellsTried = 25;
  const size_t tried = std::min(size(), kCellsTried);
  std::map<Kind, size_t> counts;
  for (size_t i = 0; i < tried; ++i) {
    const Kind kind = KindOfCell(cells_[i * size() / tried].text);
    if (++counts[kind] * 5 >= tried * 4) return kind;
  }
  return Kind::kText;
}

bool ColumnSample::Has(const std::string& text) const {
  return std::ranges::any_of(
      cells_, [&](const Cell& cell) { return absl::EqualsIgnoreCase(cell.text, text); });
}

bool ColumnSample::IsFixedWithin(const ColumnSample& players) const {
  std::map<std::string_view, std::string_view> values;
  for (const Cell& cell : cells_) {
    if (values.try_emplace(players.At(cell.row), cell.text).first->second != cell.text)
      return false;
  }
  return values.size() < size();
}

bool ColumnSample::HasOrder() const {
  return std::ranges::any_of(cells_,
                             [](const Cell& cell) { return ParseLogOrder(cell.text).has_value(); });
}

ColumnSample::Trend ColumnSample::TrendWithin(const ColumnSample* players) const {
  Trend trend;
  std::map<std::string_view, int64_t> latest;
  for (const Cell& cell : cells_) {
    const std::optional<LogTime> time = ParseLogTime(cell.text, /*allow_two_meanings=*/true);
    if (!time) continue;
    const auto [before, is_first] =
        latest.try_emplace(players == nullptr ? "" : players->At(cell.row), time->micros);
    if (is_first) continue;
    trend.up += time->micros > before->second;
    trend.down += time->micros < before->second;
    trend.same += time->micros == before->second;
    before->second = time->micros;
  }
  return trend;
}

std::string_view ColumnSample::At(uint64_t row) const {
  const auto found = std::ranges::lower_bound(cells_, row, {}, &Cell::row);
  return found != cells_.end() && found->row == row ? found->text : std::string_view();
}

}  // namespace playvane
