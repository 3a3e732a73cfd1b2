#include "base/time_slice.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace playvane {

void SetTimeSlice(TimeSlice slice) {
  // As in sched_setattr(2), for which glibc has no declarations before 2.41.
  struct {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns;
    uint64_t deadline_ns;
    uint64_t period_ns;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.runtime_ns = static_cast<uint64_t>(slice) * 1'000'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace playvane
