#include "client/logs/columns/missing_markers.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

namespace playvane {
namespace {

constexpr std::array<std::string_view, 3> kNullMarkers = {"NULL", "null", "\\N"};
// In any letter case.
constexpr auto kIdMarkers =
    std::to_array<absl::string_view>({"null",      "none",
                                      "nil",       "nan",
                                      "na",        "n/a",
                                      "#n/a",      "<na>",
                                      "<nil>",     "<null>",
                                      "(null)",    "[null]",
                                      "(none)",    "(not set)",
                                      "undefined", "unknown",
                                      "anonymous", "guest",
                                      "-",         "-1",
                                      "-1.0",      "00000000-0000-0000-0000-000000000000"});

// Spares nearly every cell the search.
constexpr std::array<uint64_t, 256> kMarkerSizesByFirstByte = [] {
  std::array<uint64_t, 256> sizes{};
  const auto add = [&](char first, size_t size) {
    sizes[static_cast<unsigned char>(first)] |= uint64_t{1} << size;
  };
  for (const std::string_view marker : kNullMarkers) add(marker[0], marker.size());
  for (const absl::string_view marker : kIdMarkers) {
    add(marker[0], marker.size());
    if (marker[0] >= 'a') add(static_cast<char>(marker[0] - 'a' + 'A'), marker.size());
  }
  return sizes;
}();

bool IsUsualMarker(std::string_view cell, ColumnRole role) {
  if (cell.empty() || cell.size() >= 64 ||
      (kMarkerSizesByFirstByte[static_cast<unsigned char>(cell[0])] >> cell.size() & 1) == 0) {
    return false;
  }
  if (absl::c_linear_search(kNullMarkers, cell)) return true;
  using enum ColumnRole;
  const bool is_id = role == kPlayer || role == kSession || role == kDevice || role == kId;
  return is_id && std::ranges::any_of(kIdMarkers, [&](absl::string_view marker) {
           return absl::EqualsIgnoreCase(marker, {cell.data(), cell.size()});
         });
}

}  // namespace

bool MissingMarkers::Marks(std::string_view cell, ColumnRole role) const {
  return IsDeclared(cell) || (IsUsualMarker(cell, role) && !absl::c_linear_search(literal, cell));
}

bool MissingMarkers::IsDeclared(std::string_view cell) const {
  return absl::c_linear_search(declared, cell);
}

}  // namespace playvane
