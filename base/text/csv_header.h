// Where a table starts in delimited text, which may have a title or notes above it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace playvane {

struct CsvHeader {
  std::vector<std::string> cells;
  char delimiter = ',';
  uint64_t line = 1;
  // What was searched, from the start of the header.
  std::string_view text;
  bool fits = false;
};

// Tries the first lines with each usual delimiter, and returns the first that `fits`. If none does,
// it returns the likeliest header to complain about. InvalidArgument if they are all blank.
absl::StatusOr<CsvHeader> FindCsvHeader(std::string_view text,
                                        absl::FunctionRef<bool(const CsvHeader&)> fits);

// Whether a record is the header again, as in files that were joined end to end.
bool RepeatsHeader(std::span<const std::string> cells, const std::vector<std::string>& header);

}  // namespace playvane
