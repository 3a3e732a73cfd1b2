#include "tools/lab/trials.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <iostream>
#include <thread>

namespace playvane::lab {

void ForEachTrial(const Options& options, const std::string& label, size_t count,
                  const std::function<void(size_t)>& run) {
  const unsigned threads =
      options.threads != 0 ? options.threads : std::max(1U, std::thread::hardware_concurrency());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> workers(std::min<size_t>(threads, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (size_t index = next++; index < count; index = next++) run(index);
    });
  }

  const bool terminal = isatty(STDERR_FILENO) != 0;
  constexpr const char* kClearLine = "\r\033[K";
  for (std::future<void>& worker : workers) {
    while (terminal &&
           worker.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout) {
      std::cerr << kClearLine << label << ": " << std::min(next.load(), count) << " of " << count;
    }
    worker.get();
  }
  if (terminal) std::cerr << kClearLine;
}

}  // namespace playvane::lab
