// Runs an experiment's trials on every core.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace playvane::lab {

// What every experiment takes.
struct Options {
  uint64_t seed = 1;
  // Repeats of each case.
  size_t trials = 100;
  // Zero is one for each core. It never changes a result.
  unsigned threads = 0;
};

// Calls `run` once with each index below `count`, from several threads. Shows `label` and the
// progress on standard error if that is a terminal.
void ForEachTrial(const Options& options, const std::string& label, size_t count,
                  const std::function<void(size_t)>& run);

// Returns run(0) to run(count - 1), in that order. Take a trial's chance from
// bots::Random(options.seed, index), and the results do not depend on the threads.
template <typename Run>
auto RunTrials(const Options& options, const std::string& label, size_t count, const Run& run) {
  using Result = std::invoke_result_t<const Run&, size_t>;
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a std::vector<bool>");
  std::vector<Result> results(count);
  ForEachTrial(options, label, count, [&](size_t index) { results[index] = run(index); });
  return results;
}

}  // namespace playvane::lab
