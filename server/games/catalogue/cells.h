// Between one field of a catalogue's item and its cell.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "playvane/v1/game.pb.h"
#include "server/games/catalogue/columns.h"

namespace playvane {

// As it stands in the file, with any quotes.
std::string WriteSheetCell(const SheetColumn& column, const v1::Distraction& item);
std::string WriteSheetCell(const SheetColumn& column, const v1::Content& item);

struct SheetDialect {
  const TypeFinder& types;
  // Settles what 1.250 or 1,250 means. Any other number can have either mark.
  char decimal_mark;
};

// Sets the column's field from the cell as parsed. An empty cell clears it.
absl::Status ReadSheetCell(const SheetColumn& column, const std::string& cell,
                           const SheetDialect& dialect, v1::Distraction& item);
absl::Status ReadSheetCell(const SheetColumn& column, const std::string& cell,
                           const SheetDialect& dialect, v1::Content& item);

// Whether an id's cell is the label of a row of sums. An export never writes one so.
bool IsTotalsLabel(const std::string& cell);

// The text that a cell holds.
absl::StatusOr<std::string> ReadSheetText(const std::string& cell);

}  // namespace playvane
