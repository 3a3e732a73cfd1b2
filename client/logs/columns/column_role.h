// What a column of a log can mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace playvane {

enum class ColumnRole : uint8_t {
  kPlayer,
  kSession,
  kAction,
  kOrder,
  kTime,
  kLocation,
  kAvailable,
  // Stands for the player in a guest's rows.
  kDevice,
  // The event's own id, which tells a row that was exported twice from an action done twice.
  kId
};

inline constexpr std::array kColumnRoles = {
    ColumnRole::kPlayer,    ColumnRole::kSession, ColumnRole::kAction,
    ColumnRole::kOrder,     ColumnRole::kTime,    ColumnRole::kLocation,
    ColumnRole::kAvailable, ColumnRole::kDevice,  ColumnRole::kId};

template <typename T>
struct ByRole {
  T& operator[](ColumnRole role) { return values[static_cast<size_t>(role)]; }
  const T& operator[](ColumnRole role) const { return values[static_cast<size_t>(role)]; }

  std::array<T, kColumnRoles.size()> values{};
};

// A row's cells. A role without one is empty.
using LogRow = ByRole<std::string_view>;

// As written in `--column action=NAME`.
inline const char* RoleName(ColumnRole role) {
  constexpr ByRole<const char*> kNames = {
      {"player", "session", "action", "order", "time", "location", "available", "device", "id"}};
  return kNames[role];
}

}  // namespace playvane
