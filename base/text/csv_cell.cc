#include "base/text/csv_cell.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text/cell_values.h"
#include "base/text/quoting.h"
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

// Spreadsheets show a whole number of more digits with an exponent, and save what they show.
constexpr size_t kDigitsKept = 11;

// Whether a spreadsheet may take the text for a value, which it then spells in its own way.
bool LooksLikeValue(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower({text.data(), text.size()});
  if (lower == "true" || lower == "false") return true;
  const auto digits = static_cast<size_t>(std::ranges::count_if(lower, absl::ascii_isdigit));
  if (digits == 0) return false;
  if (digits == lower.size()) return digits > kDigitsKept || (digits > 1 && lower.front() == '0');
  constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::vector<std::string> words =
      absl::StrSplit(lower, absl::ByAnyChar("0123456789 +-.,:/%$()"), absl::SkipEmpty());
  return std::ranges::all_of(words, [&](const std::string& word) {
    const auto starts_month = [&](std::string_view month) { return month.starts_with(word); };
    return word == "e" || word == "am" || word == "pm" || word == "€" || word == "£" ||
           (word.size() >= 3 && std::ranges::any_of(kMonths, starts_month));
  });
}

bool NeedsApostropheInSheet(std::string_view text) {
  return NeedsApostrophe(text) || LooksLikeValue(text);
}

using NeedsGuard = bool (*)(std::string_view text);

std::string GuardedCell(std::string_view text, bool as_json, NeedsGuard needs_apostrophe) {
  if (!as_json) return InCsvQuotes((needs_apostrophe(text) ? "'" : "") + std::string(text));
  const std::string json = nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/false,
                                                     nlohmann::json::error_handler_t::replace);
  return InCsvQuotes(std::string(kJsonCellMark) + JsonForCell(json));
}

std::optional<std::string> UnguardedText(std::string_view cell, NeedsGuard needs_apostrophe) {
  if (cell.starts_with(kJsonCellMark)) {
    cell.remove_prefix(kJsonCellMark.size());
    if (!cell.starts_with('"')) return std::nullopt;
    const nlohmann::json text = nlohmann::json::parse(cell, nullptr, /*allow_exceptions=*/false);
    return text.is_string() ? std::optional(text.get<std::string>()) : std::nullopt;
  }
  if (cell.starts_with('\'') && needs_apostrophe(cell.substr(1))) cell.remove_prefix(1);
  return std::string(cell);
}

}  // namespace

std::string CsvTextCell(std::string_view text) {
  return GuardedCell(text, NeedsJsonForm(text), NeedsApostrophe);
}

std::string CsvJsonCell(const std::string& json) { return InCsvQuotes(JsonForCell(json)); }

std::optional<std::string> CsvCellText(std::string_view cell) {
  return UnguardedText(cell, NeedsApostrophe);
}

std::string SheetTextCell(std::string_view text) {
  return GuardedCell(text, NeedsJsonForm(text) || TrimCell(text) != text, NeedsApostropheInSheet);
}

std::optional<std::string> SheetCellText(std::string_view cell) {
  return UnguardedText(cell, NeedsApostropheInSheet);
}

}  // namespace playvane
