#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/csv_cell.h"
#include "base/try.h"
#include "server/games/catalogue/cells.h"
#include "server/games/catalogue/columns.h"
#include "server/games/catalogue/csv.h"

namespace playvane {
namespace {

template <typename Cell>
std::string SheetLine(const std::vector<SheetColumn>& columns, Cell cell) {
  const auto append = [&](std::string* line, const SheetColumn& column) { *line += cell(column); };
  return absl::StrJoin(columns, ",", append) + "\n";
}

template <typename Items>
absl::StatusOr<std::string> SheetOf(const std::vector<SheetColumn>& columns, const Items& items) {
  std::string csv = SheetLine(columns, [](const SheetColumn& column) {
    return column.type.empty() ? column.heading : SheetTextCell(column.heading);
  });
  for (const auto& item : items) {
    csv += SheetLine(columns, [&](const SheetColumn& at) { return WriteSheetCell(at, item); });
    if (csv.size() > kCatalogueBytes) {
      return absl::FailedPreconditionError(
          absl::StrCat("the catalogue's CSV would be over the limit of ",
                       kCatalogueBytes / 1'000'000, " MB; edit it in the game's definition"));
    }
  }
  return csv;
}

}  // namespace

absl::StatusOr<std::string> CatalogueCsv(const v1::Game& game, v1::CatalogueKind kind) {
  PV_TRY(CheckCatalogueKind(kind));
  const std::vector<SheetColumn> columns = ExportedColumns(game, kind);
  return kind == v1::CATALOGUE_KIND_CONTENT ? SheetOf(columns, game.content())
                                            : SheetOf(columns, game.distractions());
}

}  // namespace playvane
