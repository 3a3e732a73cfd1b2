#include "client/replay/csv_cell.h"

#include <csv.h>

#include <algorithm>
#include <array>

namespace playvane {
namespace {

// Spreadsheets skip white space before a formula, and some take the full-width signs too.
constexpr std::array<std::string_view, 13> kGuardedStarts = {
    "=", "+", "-", "@", "'", " ", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"};

bool NeedsApostrophe(std::string_view text) {
  return std::ranges::any_of(kGuardedStarts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

std::string CsvTextCell(std::string_view text) {
  const std::string guarded = (NeedsApostrophe(text) ? "'" : "") + std::string(text);
  std::string cell(2 * guarded.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), guarded.data(), guarded.size()));
  return cell;
}

std::string_view CsvCellText(std::string_view cell) {
  return cell.starts_with('\'') && NeedsApostrophe(cell.substr(1)) ? cell.substr(1) : cell;
}

}  // namespace playvane
