#include "server/games/catalogue/columns.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/csv_cell.h"
#include "base/text/name_match.h"
#include "base/text/near_name.h"
#include "base/text/quoting.h"
#include "base/try.h"

namespace playvane {
namespace {

// Room for every type and many notes. Each heading is compared with every type.
constexpr size_t kSheetHeadings = 256;
constexpr absl::string_view kWeightPrefix = "weight:";

struct FieldHeading {
  SheetField field;
  const char* heading;
};

// In the order of an export.
constexpr auto kFieldHeadings = std::to_array<FieldHeading>({
    {SheetField::kId, "id"},
    {SheetField::kType, "type"},
    {SheetField::kPool, "pool"},
    {SheetField::kOnlyIn, "only_in"},
    {SheetField::kNeverIn, "never_in"},
    {SheetField::kDisabled, "disabled"},
    {SheetField::kData, "data"},
});

// "Only in", "onlyIn" and "ONLY_IN" have one key.
std::string HeadingKey(std::string_view heading) {
  std::string key = NameKey(heading);
  std::erase_if(key, [](char c) { return absl::ascii_isspace(c) || c == '_' || c == '-'; });
  return key;
}

SheetField FieldOfHeading(const std::string& heading, bool content) {
  static const auto& fields = *[] {
    auto* by_key = new absl::flat_hash_map<std::string, SheetField>{{"types", SheetField::kType}};
    for (const FieldHeading& known : kFieldHeadings) {
      by_key->emplace(HeadingKey(known.heading), known.field);
    }
    return by_key;
  }();
  const auto found = fields.find(HeadingKey(heading));
  const bool known = found != fields.end() && (content || found->second != SheetField::kPool);
  return known ? found->second : SheetField::kIgnored;
}

absl::StatusOr<SheetColumn> ColumnOf(const std::string& cell, v1::CatalogueKind kind,
                                     const TypeFinder& types) {
  if (cell.empty()) return SheetColumn();
  const bool content = kind == v1::CATALOGUE_KIND_CONTENT;
  const std::string heading = SheetCellText(cell).value_or(cell);
  SheetColumn column{FieldOfHeading(heading, content), heading};
  if (column.field != SheetField::kIgnored || !content) return column;
  if (absl::StartsWithIgnoreCase(heading, kWeightPrefix)) {
    PV_ASSIGN(column.type, types.Require(heading.substr(kWeightPrefix.size())));
  } else if (const std::string* type = types.Find(heading)) {
    column.type = *type;
  }
  if (!column.type.empty()) column.field = SheetField::kWeight;
  return column;
}

size_t HeadingCount(std::span<const std::string> cells) {
  return cells.size() - std::ranges::count(cells, "");
}

bool SameColumn(const SheetColumn& one, const SheetColumn& other) {
  return one.field == other.field && one.type == other.type;
}

// The headings of the missing columns that decide where, and to whom, an item is offered.
std::vector<std::string> MissingHeadings(const std::vector<SheetColumn>& known,
                                         v1::CatalogueKind kind, const TypeFinder& types) {
  std::vector<std::string> missing;
  const auto note = [&](const SheetColumn& column) {
    const auto same = [&](const SheetColumn& other) { return SameColumn(column, other); };
    if (std::ranges::none_of(known, same)) missing.push_back(column.heading);
  };
  for (const FieldHeading& entry : kFieldHeadings) {
    if (entry.field == SheetField::kOnlyIn || entry.field == SheetField::kNeverIn ||
        entry.field == SheetField::kDisabled) {
      note({entry.field, entry.heading});
    }
  }
  if (kind == v1::CATALOGUE_KIND_CONTENT) {
    for (const std::string& type : types.types()) note({SheetField::kWeight, type, type});
  }
  return missing;
}

absl::Status CheckSheetColumns(const std::vector<SheetColumn>& columns, v1::CatalogueKind kind,
                               const TypeFinder& types) {
  std::vector<SheetColumn> known;
  std::vector<std::string> headings;
  for (const SheetColumn& column : columns) {
    if (!column.heading.empty()) headings.push_back(column.heading);
    if (column.field == SheetField::kIgnored) continue;
    for (const SheetColumn& other : known) {
      if (!SameColumn(column, other)) continue;
      return absl::InvalidArgumentError(absl::StrCat("the columns ", Quoted(other.heading), " and ",
                                                     Quoted(column.heading),
                                                     " mean the same; remove one"));
    }
    known.push_back(column);
  }
  const auto count = [&](SheetField field) {
    return std::ranges::count(known, field, &SheetColumn::field);
  };
  if (count(SheetField::kId) == 0 || known.size() < 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("the header needs the column \"id\" and another, such as \"type\", and has ",
                     QuotedList(headings), "; an export shows the columns"));
  }
  if (count(SheetField::kType) > 0 && count(SheetField::kWeight) > 0) {
    return absl::InvalidArgumentError(
        "the header has both \"type\" and columns of weights; remove one or the other");
  }
  const std::vector<std::string> missing = MissingHeadings(known, kind, types);
  for (const SheetColumn& column : columns) {
    if (column.field != SheetField::kIgnored || column.heading.empty()) continue;
    if (const std::optional<std::string> meant = NearName(column.heading, missing)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the column ", Quoted(column.heading), " is not known; call it ",
                       Quoted(*meant), " if that is meant, or else something less like it"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCatalogueKind(v1::CatalogueKind kind) {
  if (kind == v1::CATALOGUE_KIND_DISTRACTIONS || kind == v1::CATALOGUE_KIND_CONTENT) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "kind must be CATALOGUE_KIND_DISTRACTIONS or CATALOGUE_KIND_CONTENT");
}

std::vector<SheetColumn> ExportedColumns(const v1::Game& game, v1::CatalogueKind kind) {
  const bool content = kind == v1::CATALOGUE_KIND_CONTENT;
  std::vector<SheetColumn> columns;
  for (const FieldHeading& entry : kFieldHeadings) {
    if (entry.field == SheetField::kType && content) {
      for (const std::string& type : game.action_types()) {
        columns.push_back({SheetField::kWeight, absl::StrCat(kWeightPrefix, type), type});
      }
    } else if (entry.field != SheetField::kPool || content) {
      columns.push_back({entry.field, entry.heading});
    }
  }
  return columns;
}

TypeFinder::TypeFinder(const v1::Game& game)
    : types_(game.action_types().begin(), game.action_types().end()) {
  for (const std::string& type : types_) by_name_[type] = type;
  for (const auto& [alias, type] : game.type_aliases()) {
    if (std::ranges::count(types_, type) > 0) by_name_.emplace(alias, type);
  }
  for (const auto& [name, type] : by_name_) {
    std::string& owner = by_key_.emplace(NameKey(TrimCell(name)), type).first->second;
    if (owner != type) owner.clear();
  }
}

const std::string* TypeFinder::Find(const std::string& name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) return &exact->second;
  const auto alike = by_key_.find(NameKey(TrimCell(name)));
  return alike != by_key_.end() && !alike->second.empty() ? &alike->second : nullptr;
}

absl::StatusOr<std::string> TypeFinder::Require(const std::string& name) const {
  if (const std::string* type = Find(name)) return *type;
  const std::optional<std::string> meant = NearName(name, types_);
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(name), " is not one of the game's action types",
      meant ? "; did you mean " + Quoted(*meant) + "?" : ", which are " + QuotedList(types_)));
}

bool IsSheetHeader(std::span<const std::string> cells, v1::CatalogueKind kind,
                   const TypeFinder& types) {
  if (HeadingCount(cells) > kSheetHeadings) return false;
  const auto is_id = [](const std::string& cell) {
    return !cell.empty() && FieldOfHeading(cell, /*content=*/false) == SheetField::kId;
  };
  const auto is_meant = [&](const std::string& cell) {
    const absl::StatusOr<SheetColumn> column = ColumnOf(cell, kind, types);
    return !column.ok() || column->field != SheetField::kIgnored;
  };
  return std::ranges::any_of(cells, is_id) && std::ranges::count_if(cells, is_meant) >= 2;
}

absl::StatusOr<std::vector<SheetColumn>> ReadSheetHeader(std::span<const std::string> cells,
                                                         v1::CatalogueKind kind,
                                                         const TypeFinder& types) {
  if (HeadingCount(cells) > kSheetHeadings) {
    return absl::InvalidArgumentError(
        absl::StrCat("the header has more than the limit of ", kSheetHeadings, " columns"));
  }
  std::vector<SheetColumn> columns;
  for (const std::string& cell : cells) {
    PV_ASSIGN(SheetColumn column, ColumnOf(cell, kind, types));
    columns.push_back(std::move(column));
  }
  PV_TRY(CheckSheetColumns(columns, kind, types));
  return columns;
}

}  // namespace playvane
