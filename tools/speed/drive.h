// Keeps a link busy, and times what comes back.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/speed/link.h"

namespace playvane::speed {

// The requests of a workload, in lanes that do not depend on each other.
class Traffic {
 public:
  virtual ~Traffic() = default;
  virtual const char* method() const = 0;
  virtual size_t lanes() const = 0;
  // Appends the lane's next request, and returns its number of events: zero when the lane is done.
  virtual size_t Write(size_t lane, std::string& request) = 0;
  // Fails unless `reply` is right for the lane's last request.
  virtual absl::Status Check(size_t lane, std::string_view reply) = 0;
};

// Endless calls of the empty RPC, each counted as one event.
class EmptyTraffic : public Traffic {
 public:
  explicit EmptyTraffic(size_t lanes) : lanes_(lanes) {}
  const char* method() const override { return kEmptyMethod; }
  size_t lanes() const override { return lanes_; }
  size_t Write(size_t /*lane*/, std::string& /*request*/) override { return 1; }
  absl::Status Check(size_t /*lane*/, std::string_view /*reply*/) override {
    return absl::OkStatus();
  }

 private:
  size_t lanes_;
};

// In milliseconds, by nearest rank. NaN if there were no calls.
struct Latency {
  static Latency Of(std::vector<float> milliseconds);

  size_t calls = 0;
  double p50 = 0;
  double p99 = 0;
  double max = 0;
};

struct Pace {
  // No request is sent after this long.
  double seconds = std::numeric_limits<double>::infinity();
  // Zero is flat out. Otherwise latency counts from the time when a request was due.
  double events_per_second = 0;
  // If set, no request is sent once this is true.
  const std::atomic<bool>* stop = nullptr;
  // If set, it is called when `seconds` are up, and the calls then in flight are abandoned.
  std::function<void()> interrupt;
};

struct Throughput {
  double rate() const { return static_cast<double>(events) / seconds; }

  // Those whose replies passed the check.
  uint64_t events = 0;
  // From the first request to the last reply.
  double seconds = 0;
  Latency latency;
  // Processor time. Drive leaves these to its caller.
  double server_seconds = 0;
  double client_seconds = 0;
};

// Runs until the traffic or the time ends. Fails at the first failed call or wrong reply.
absl::StatusOr<Throughput> Drive(Link& link, Traffic& traffic, const Pace& pace);

}  // namespace playvane::speed
