#pragma once

#include <cstddef>

namespace playvane {

// Asks the processor to start loading memory that is about to be changed. With thousands of players
// taking turns, waiting for their state costs more than updating it.
inline void PrefetchBytes(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes + 63; offset += 64) {
    __builtin_prefetch(static_cast<const char*>(start) + offset, /*rw=*/1);
    // GCC takes a function that only prefetches to have no effect, and drops calls to it.
    asm volatile("");
  }
}

}  // namespace playvane
