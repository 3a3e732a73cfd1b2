#include "tools/speed/usage.h"

#include <unistd.h>

#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace playvane::speed {

double ProcessorSeconds(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return NAN;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double FamilySeconds(pid_t pid) {
  const std::string head = std::to_string(pid);
  double ticks = 0;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(process.path() / "stat"), line);
    // After the name come the state and the parent and, from the twelfth on, four times: proc(5).
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() < 15 || (process.path().filename() != head && fields[1] != head)) continue;
    for (size_t i = 11; i < 15; ++i) ticks += std::stod(fields[i]);
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double ResidentBytes(pid_t pid) {
  std::ifstream statm("/proc/" + std::to_string(pid) + "/statm");
  double mapped_pages = 0;
  double resident_pages = 0;
  if (!(statm >> mapped_pages >> resident_pages)) return NAN;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace playvane::speed
