// Days, in UTC, numbered from 1 January 1970.
#pragma once

#include <algorithm>
#include <cstdint>

namespace playvane {

inline constexpr int64_t kDayMs = 86'400'000;
// The end of the year 9999.
inline constexpr uint32_t kLastDay = 2'932'896;

// Never zero, which stands for no day.
constexpr uint32_t DayOf(int64_t time_ms) {
  return static_cast<uint32_t>(std::clamp<int64_t>(time_ms / kDayMs, 1, kLastDay));
}

}  // namespace playvane
