// What is known of the exports of analytics products.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/logs/columns/column_role.h"

namespace playvane {

// Names of columns are compared as FoldColumnName leaves them, so "FullName.Name" also stands for a
// warehouse's FULLNAME_NAME.
struct Vendor {
  using Names = std::vector<std::string>;

  // The role's columns. A row goes by the first that it fills.
  const Names& Columns(ColumnRole role) const;
  // Whether the product records an event of this name by itself, so that it is no player's choice.
  bool IsAutomatic(std::string_view event) const;
  // Whether one of its columns lies inside the column `holder`.
  bool LooksInside(const std::string& holder) const;

  const char* name = "";
  // A file is this product's if it has all the columns of any one of these.
  std::vector<Names> signs;
  Names player;
  Names device;
  Names session;
  Names action;
  Names order;
  Names time;
  Names id;
  // Columns that say what kind of row it is. A kind among `automatic` stands for the action.
  Names kind;
  // `*` stands for any text, and letter case does not count.
  Names automatic;
  // Whether actions are IRIs, of which the last part is the name.
  bool actions_are_iris = false;
};

// The product whose export has these folded names of columns, or null.
const Vendor* FindVendor(const absl::flat_hash_set<std::string>& columns);
bool AnyVendorLooksInside(const std::string& holder);

// The header for an export that is written without one, if `record` is a row of it.
std::optional<std::vector<std::string>> ImpliedHeader(std::span<const std::string> record);

}  // namespace playvane
