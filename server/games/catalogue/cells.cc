#include "server/games/catalogue/cells.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/text/cell_values.h"
#include "base/text/csv_cell.h"
#include "base/text/name_match.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "server/games/definition.h"
#include "server/games/ids.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

using LocationNames = google::protobuf::RepeatedPtrField<std::string>;

// A spreadsheet saves a tick box in its user's language.
constexpr auto kYesWords = std::to_array<std::string_view>(
    {"yes", "y", "true", "t", "1", "x", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"});
constexpr auto kNoWords = std::to_array<std::string_view>(
    {"", "no", "n", "false", "f", "0", "falsch", "faux", "falso", "onwaar"});

constexpr auto kTotalsWords = std::to_array<absl::string_view>(
    {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"});

std::string TextOrBlank(const std::string& text) { return text.empty() ? "" : SheetTextCell(text); }

std::string LocationsCell(const LocationNames& names) {
  return TextOrBlank(NameListText({names.begin(), names.end()}));
}

template <typename Item>
std::string WriteSharedCell(SheetField field, const Item& item) {
  switch (field) {
    case SheetField::kId:
      return IsTotalsLabel(item.id()) ? absl::StrCat(R"("'json:"")", item.id(), R"(""")")
                                      : SheetTextCell(item.id());
    case SheetField::kOnlyIn:
      return LocationsCell(item.only_in());
    case SheetField::kNeverIn:
      return LocationsCell(item.never_in());
    case SheetField::kDisabled:
      return item.disabled() ? "yes" : "";
    case SheetField::kData:
      return TextOrBlank(item.data());
    default:
      return "";
  }
}

absl::StatusOr<bool> ReadYesOrNo(const std::string& cell) {
  const std::string word = NameKey(cell);
  if (std::ranges::count(kYesWords, word) > 0) return true;
  if (std::ranges::count(kNoWords, word) > 0) return false;
  return absl::InvalidArgumentError(Quoted(cell) + " is neither yes nor no");
}

// Whether its one mark, as in 1,250, may stand between thousands.
bool MayBeThousands(std::string_view number, size_t mark) {
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number.front() != '0' &&
         number.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

absl::StatusOr<double> ReadWeight(const std::string& cell, char decimal_mark) {
  if (cell.empty()) return 0;
  const bool percent = cell.ends_with('%');
  // NameKey turns the narrow space before a French percent sign into a plain one.
  std::string number(TrimCell(NameKey(cell.substr(0, cell.size() - (percent ? 1 : 0)))));
  if (const size_t mark = number.find_first_of(".,"); mark != std::string::npos) {
    if (number[mark] != decimal_mark && MayBeThousands(number, mark)) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(cell),
          " may be a fraction or thousands; write it with no mark between thousands, ",
          "and with a ", decimal_mark == ',' ? "comma" : "point", " before a fraction"));
    }
    number[mark] = '.';
  }
  double weight = 0;
  if (!absl::SimpleAtod(number, &weight) || !std::isfinite(weight)) {
    return absl::InvalidArgumentError(
        Quoted(cell) +
        " is not a number such as 2, 0.8, 1250 or 80%; for no weight, leave it empty");
  }
  if (percent) weight /= 100;
  PV_TRY(CheckRange("the weight", weight, 0, kMostContentWeight));
  return weight;
}

absl::StatusOr<std::vector<std::string>> ReadSheetList(const std::string& cell) {
  PV_ASSIGN(const std::string text, ReadSheetText(cell));
  std::optional<std::vector<std::string>> names = ParseNameList(text, /*exact=*/true);
  if (names) return *std::move(names);
  return absl::InvalidArgumentError(
      Quoted(text) + R"( starts with [ and is not a JSON list of names, as ["a", "b"] is)");
}

absl::Status ReadLocations(const std::string& cell, LocationNames& locations) {
  PV_ASSIGN(const std::vector<std::string> names, ReadSheetList(cell));
  PV_TRY(CheckRange("the number of locations", static_cast<double>(names.size()), 0,
                    limits::kLocationsPerDistraction));
  for (const std::string& name : names) PV_TRY(CheckName("a location", name));
  locations.Assign(names.begin(), names.end());
  return absl::OkStatus();
}

absl::Status ReadItemData(const std::string& cell, std::string& data) {
  PV_ASSIGN(data, ReadSheetText(cell));
  if (data.size() <= limits::kDataBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("it is longer than the limit of ", limits::kDataBytes, " bytes"));
}

template <typename Item>
absl::Status ReadSharedCell(SheetField field, const std::string& cell, Item& item) {
  if (field == SheetField::kOnlyIn) return ReadLocations(cell, *item.mutable_only_in());
  if (field == SheetField::kNeverIn) return ReadLocations(cell, *item.mutable_never_in());
  if (field == SheetField::kData) return ReadItemData(cell, *item.mutable_data());
  if (field == SheetField::kDisabled) {
    PV_ASSIGN(const bool disabled, ReadYesOrNo(cell));
    item.set_disabled(disabled);
  }
  return absl::OkStatus();
}

// Only proportions count, so the types in a list weigh the same.
absl::Status ReadEqualTypes(const std::string& cell, const TypeFinder& types, v1::Content& item) {
  PV_ASSIGN(const std::vector<std::string> names, ReadSheetList(cell));
  item.clear_types();
  for (const std::string& name : names) {
    PV_ASSIGN(const std::string type, types.Require(name));
    (*item.mutable_types())[type] = 1;
  }
  return absl::OkStatus();
}

void SetWeight(const std::string& type, double weight, v1::Content& item) {
  auto& weights = *item.mutable_types();
  if (weight != 0) {
    weights[type] = weight;
  } else if (const auto held = weights.find(type); held != weights.end() && held->second != 0) {
    // Zero and nothing mean the same, so neither is changed into the other.
    weights.erase(held);
  }
}

}  // namespace

std::string WriteSheetCell(const SheetColumn& column, const v1::Distraction& item) {
  return column.field == SheetField::kType ? SheetTextCell(item.type())
                                           : WriteSharedCell(column.field, item);
}

std::string WriteSheetCell(const SheetColumn& column, const v1::Content& item) {
  if (column.field == SheetField::kPool) return TextOrBlank(item.pool());
  if (column.field != SheetField::kWeight) return WriteSharedCell(column.field, item);
  const auto weight = item.types().find(column.type);
  if (weight == item.types().end() || weight->second == 0) return "";
  // The fewest digits that read back as the same number.
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), weight->second).ptr};
}

absl::Status ReadSheetCell(const SheetColumn& column, const std::string& cell,
                           const SheetDialect& dialect, v1::Distraction& item) {
  if (column.field != SheetField::kType) return ReadSharedCell(column.field, cell, item);
  item.clear_type();
  if (cell.empty()) return absl::OkStatus();
  PV_ASSIGN(const std::string name, ReadSheetText(cell));
  PV_ASSIGN(*item.mutable_type(), dialect.types.Require(name));
  return absl::OkStatus();
}

absl::Status ReadSheetCell(const SheetColumn& column, const std::string& cell,
                           const SheetDialect& dialect, v1::Content& item) {
  if (column.field == SheetField::kType) return ReadEqualTypes(cell, dialect.types, item);
  if (column.field == SheetField::kPool) {
    PV_ASSIGN(*item.mutable_pool(), ReadSheetText(cell));
    return item.pool().empty() ? absl::OkStatus() : CheckName("the pool", item.pool());
  }
  if (column.field == SheetField::kWeight) {
    PV_ASSIGN(const double weight, ReadWeight(cell, dialect.decimal_mark));
    SetWeight(column.type, weight, item);
    return absl::OkStatus();
  }
  return ReadSharedCell(column.field, cell, item);
}

bool IsTotalsLabel(const std::string& cell) {
  return std::ranges::count(kTotalsWords, absl::AsciiStrToLower(absl::StripSuffix(cell, ":"))) > 0;
}

absl::StatusOr<std::string> ReadSheetText(const std::string& cell) {
  if (IsRoundedId(cell)) {
    return absl::InvalidArgumentError(
        Quoted(cell) +
        " looks like a long number that a spreadsheet has rounded; type it again after an "
        "apostrophe, or format the column as text");
  }
  std::optional<std::string> text = SheetCellText(cell);
  if (text) return *std::move(text);
  return absl::InvalidArgumentError(Quoted(cell) + " has no JSON string after 'json:");
}

}  // namespace playvane
