#include "client/logs/formats/csv_cell.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_replace.h"
#include "client/terminal/printable.h"
#include "nlohmann/json.hpp"

namespace playvane {
namespace {

// Spreadsheets skip white space before a formula, and some take the full-width signs too.
constexpr std::array<std::string_view, 13> kGuardedStarts = {
    "=", "+", "-", "@", "'", " ", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"};

// No other cell starts so, in the exports of any version: an apostrophe is otherwise followed by
// one of kGuardedStarts.
constexpr std::string_view kJsonCellMark = "'json:";

bool NeedsApostrophe(std::string_view text) {
  return std::ranges::any_of(kGuardedStarts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool NeedsJsonForm(std::string_view text) {
  for (size_t at = text.find(';'); at != std::string_view::npos; at = text.find(';', at + 1)) {
    // A quote there, the cell's closing one too, opens a field that can start with anything.
    const std::string_view rest = text.substr(at + 1);
    if (rest.empty() || rest.starts_with('"') || NeedsApostrophe(rest)) return true;
  }
  return Printable(text) != text;
}

std::string JsonForCell(const std::string& json) {
  return absl::StrReplaceAll(PrintableJson(json), {{";", "\\u003b"}});
}

std::string InCsvQuotes(const std::string& text) {
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

}  // namespace

std::string CsvTextCell(std::string_view text) {
  if (!NeedsJsonForm(text))
    return InCsvQuotes((NeedsApostrophe(text) ? "'" : "") + std::string(text));
  const std::string json = nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/false,
                                                     nlohmann::json::error_handler_t::replace);
  return InCsvQuotes(std::string(kJsonCellMark) + JsonForCell(json));
}

std::string CsvJsonCell(const std::string& json) { return InCsvQuotes(JsonForCell(json)); }

std::optional<std::string> CsvCellText(std::string_view cell) {
  if (cell.starts_with(kJsonCellMark)) {
    cell.remove_prefix(kJsonCellMark.size());
    if (!cell.starts_with('"')) return std::nullopt;
    const nlohmann::json text = nlohmann::json::parse(cell, nullptr, /*allow_exceptions=*/false);
    return text.is_string() ? std::optional(text.get<std::string>()) : std::nullopt;
  }
  return std::string(cell.starts_with('\'') && NeedsApostrophe(cell.substr(1)) ? cell.substr(1)
                                                                               : cell);
}

}  // namespace playvane
