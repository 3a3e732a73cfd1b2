// The types and offers of a log that is being read, and the one spelling that each ends up with.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "client/logs/action_log.h"
#include "client/logs/name_numbers.h"

namespace playvane {

class LogTypes {
 public:
  // `edits` must outlive it.
  explicit LogTypes(const TypeEdits& edits);

  // Both give a number that stands for the text until Finish. Nothing for an ignored type, which is
  // counted, and for a cell that ParseNameList refuses.
  // So too for an event that `vendor` records by itself.
  std::optional<uint32_t> Type(std::string_view name, const Vendor* vendor = nullptr);
  std::optional<uint32_t> Offer(std::string_view cell);
  uint32_t Offer(const std::vector<std::string>& names);

  // Fills in the log's types and offers, and renumbers its actions to match. With `fold_case`,
  // types with one NameKey take their most used spelling. Fails as TypeEdits::Check.
  absl::Status Finish(ActionLog& log, bool fold_case);

  uint64_t ignored_rows() const { return ignored_rows_; }
  // A note on the vendors' automatic events that were left out, or nothing.
  std::string DescribeAutomatic() const;

 private:
  struct Origin {
    // The last that it was judged for.
    const Vendor* vendor = nullptr;
    bool is_automatic = false;
    uint64_t rows_left_out = 0;
  };

  uint32_t Number(std::string_view name);

  const TypeEdits& edits_;
  NameNumbers types_;
  // By number in `types_`, what it is read as.
  std::vector<std::optional<std::string>> edited_;
  std::vector<Origin> origins_;
  NameNumbers offer_cells_;
  // By number in `offer_cells_`.
  std::vector<std::optional<uint32_t>> offer_of_cell_;
  // As numbers in `types_`.
  std::vector<std::vector<uint32_t>> offers_ = {{}};
  absl::flat_hash_map<std::vector<uint32_t>, uint32_t> offer_numbers_;
  uint64_t ignored_rows_ = 0;
};

// Gives locations with one NameKey their most used spelling.
void FoldLocations(ActionLog& log);

}  // namespace playvane
