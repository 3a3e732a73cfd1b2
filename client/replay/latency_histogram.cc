#include "client/replay/latency_histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace playvane {
namespace {

// A value keeps its leading one and this many bits after it.
constexpr int kKeptBits = 7;

size_t BucketOf(uint64_t value) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(value)) - kKeptBits - 1);
  return (static_cast<size_t>(shift) << kKeptBits) + (value >> shift);
}

uint64_t TopOfBucket(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kKeptBits, 1) - 1;
  return ((bucket - (shift << kKeptBits) + 1) << shift) - 1;
}

}  // namespace

LatencyHistogram::LatencyHistogram()
    : buckets_(BucketOf(std::chrono::nanoseconds::max().count()) + 1) {}

void LatencyHistogram::Record(std::chrono::nanoseconds latency) {
  ++buckets_[BucketOf(std::max<int64_t>(latency.count(), 0))];
  ++count_;
  max_ = std::max(max_, latency);
}

std::chrono::nanoseconds LatencyHistogram::Percentile(double percent) const {
  // In whole millionths, since 99.9% of 1,000 is a little over 999 in floating point.
  constexpr uint64_t kWhole = 1'000'000;
  const uint64_t share = std::llround(percent / 100 * kWhole);
  const uint64_t rank = std::max<uint64_t>((count_ * share + kWhole - 1) / kWhole, 1);
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen >= rank) return std::min(max_, std::chrono::nanoseconds(TopOfBucket(bucket)));
  }
  return max_;
}

}  // namespace playvane
