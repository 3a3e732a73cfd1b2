#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/logs/columns/column_role.h"

namespace playvane {

// The texts that databases, data frames and games write where a cell has no value.
struct MissingMarkers {
  // NULL and \N mark any cell. An id has many more markers, such as None, -1 and a UUID of zeros,
  // which could be real as an action or a location.
  bool Marks(std::string_view cell, ColumnRole role) const;
  bool IsDeclared(std::string_view cell) const;

  // From --missing: further markers, and usual ones that the user has confirmed.
  std::vector<std::string> declared;
  // From --literal: usual markers that are real values in this log.
  std::vector<std::string> literal;
};

}  // namespace playvane
