// What the columns of a catalogue's file mean.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "playvane/v1/catalogue.pb.h"
#include "playvane/v1/game.pb.h"

namespace playvane {

enum class SheetField : uint8_t {
  kIgnored,
  kId,
  kType,
  kPool,
  kWeight,
  kOnlyIn,
  kNeverIn,
  kDisabled,
  kData,
};

struct SheetColumn {
  SheetField field = SheetField::kIgnored;
  std::string heading;
  // The action type, for kWeight.
  std::string type;
};

// InvalidArgument unless `kind` is one of the two.
absl::Status CheckCatalogueKind(v1::CatalogueKind kind);

// The columns of an export.
std::vector<SheetColumn> ExportedColumns(const v1::Game& game, v1::CatalogueKind kind);

// Finds a game's action types by what people call them.
class TypeFinder {
 public:
  explicit TypeFinder(const v1::Game& game);

  // Takes a type or an alias, and another letter case or Unicode form where only one type has it.
  // Null for any other name.
  const std::string* Find(const std::string& name) const;
  // The same, with an error that suggests a type.
  absl::StatusOr<std::string> Require(const std::string& name) const;

  const std::vector<std::string>& types() const { return types_; }

 private:
  const std::vector<std::string> types_;
  absl::flat_hash_map<std::string, std::string> by_name_;
  // The type is empty where several share the key.
  absl::flat_hash_map<std::string, std::string> by_key_;
};

// Whether a record names the id and another column, and so is not a title.
bool IsSheetHeader(std::span<const std::string> cells, v1::CatalogueKind kind,
                   const TypeFinder& types);

// A column for each cell. InvalidArgument if one that is needed is missing, if one is there twice,
// or if a heading is so like a missing one that ignoring it would probably be a mistake.
absl::StatusOr<std::vector<SheetColumn>> ReadSheetHeader(std::span<const std::string> cells,
                                                         v1::CatalogueKind kind,
                                                         const TypeFinder& types);

}  // namespace playvane
