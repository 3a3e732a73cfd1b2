#include "tools/speed/usage.h"

#include <unistd.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <string>

namespace playvane::speed {

double ProcessorSeconds(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return NAN;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double ResidentBytes(pid_t pid) {
  std::ifstream statm("/proc/" + std::to_string(pid) + "/statm");
  double mapped_pages = 0;
  double resident_pages = 0;
  if (!(statm >> mapped_pages >> resident_pages)) return NAN;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace playvane::speed
