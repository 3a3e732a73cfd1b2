// Keeps a server busy, and times what comes back.
#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/speed/link.h"
#include "tools/speed/measured_server.h"

namespace playvane::speed {

// The requests of a workload, from senders that do not depend on each other.
struct Traffic {
  const char* method = nullptr;
  // Each has one call in flight.
  size_t senders = 0;
  size_t grpc_connections = 1;
  bool over_http = false;
  // Appends the sender's next request, and returns its number of events: zero when it is done.
  std::function<size_t(size_t sender, std::string& request)> write;
  // Fails unless the answer is right for its sender's last request.
  std::function<absl::Status(const Answer&)> check;
};

// In milliseconds, by nearest rank. NaN if there were no calls.
struct Latency {
  static Latency Of(const std::vector<double>& milliseconds);

  size_t calls = 0;
  double p50 = NAN;
  double p99 = NAN;
  double max = NAN;
};

struct Pace {
  // No request is sent after this long.
  double seconds = INFINITY;
  // Zero is flat out. Otherwise latency counts from the time when a request was due.
  double events_per_second = 0;
  // The schedule starts anew this often, and requests that are overdue by then are never sent.
  double period_seconds = INFINITY;
  // If set, no request is sent once this is true.
  const std::atomic<bool>* stop = nullptr;
  // If set, it is called when `seconds` are up, and the calls then in flight are abandoned.
  std::function<void()> interrupt;
};

struct Throughput {
  double rate() const { return events / seconds; }

  // Those whose answers passed the check.
  double events = 0;
  // From the first request to the last answer.
  double seconds = 0;
  Latency latency;
  // Processor time, and PostgreSQL's write-ahead log. Drive leaves these to its caller.
  double server_seconds = NAN;
  double client_seconds = NAN;
  double database_seconds = NAN;
  double log_bytes = NAN;
};

// Runs on new connections until the traffic or the time ends. Fails at the first wrong answer.
absl::StatusOr<Throughput> Drive(const MeasuredServer& server, const Traffic& traffic,
                                 const Pace& pace = {});

}  // namespace playvane::speed
