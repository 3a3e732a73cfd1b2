// Who gets a busy core first.
#pragma once

#include <cstdint>

namespace playvane {

// In milliseconds. The event loops keep the kernel's own, which is shorter than both.
enum class TimeSlice : uint8_t { kCommits = 4, kBackground = 10 };

// A thread that wakes takes the core at once from one with a longer slice. Their shares of the
// processor stay as they are. Linux before 6.12 ignores it.
void SetTimeSlice(TimeSlice slice);

}  // namespace playvane
