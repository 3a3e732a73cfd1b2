#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace playvane {

// Any number of durations in 58 KB. As in Gil Tene's HdrHistogram, each doubling has the same
// number of buckets, so the error is a share of the value.
class LatencyHistogram {
 public:
  LatencyHistogram();

  // A negative duration counts as zero.
  void Record(std::chrono::nanoseconds latency);

  uint64_t count() const { return count_; }
  // Exact.
  std::chrono::nanoseconds max() const { return max_; }
  // The least duration that `percent` of those recorded do not exceed. Never too low, and at most
  // 1/128 too high. Zero if none was recorded.
  std::chrono::nanoseconds Percentile(double percent) const;

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
  std::chrono::nanoseconds max_{};
};

}  // namespace playvane
