// Connections that carry ready-made bytes, so that the client takes little of the machine.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace playvane::speed {

using Clock = std::chrono::steady_clock;

inline double SecondsOf(Clock::duration span) {
  return std::chrono::duration<double>(span).count();
}
inline Clock::duration SpanOf(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline constexpr const char* kIngestMethod = "/playvane.v1.GameService/Ingest";
inline constexpr const char* kDecideMethod = "/playvane.v1.GameService/Decide";
// Its handler reads one flag, so a call measures the transport alone.
inline constexpr const char* kEmptyMethod = "/grpc.health.v1.Health/Check";

// A server that says nothing for this long has failed the benchmark.
inline constexpr std::chrono::seconds kPatience{60};

struct Answer {
  size_t lane = 0;
  // Valid until the next Receive.
  absl::StatusOr<std::string_view> body;
};

// Numbered lanes, each of which carries one call at a time.
class Link {
 public:
  virtual ~Link() = default;
  // `method` must be a constant. A failure arrives as the call's answer.
  virtual void Send(size_t lane, const char* method, const std::string& request) = 0;
  // The next answer, or nothing if `until` comes first.
  virtual std::optional<Answer> Receive(Clock::time_point until) = 0;
};

// Lanes take turns over the connections, which open on first use. One thread may send while another
// receives. Destruction cancels the calls in flight.
std::unique_ptr<Link> GrpcLink(const std::string& address, size_t lanes, size_t connections = 1);

// POSTs JSON, on a keep-alive connection for each lane. Answers come in the order of sending, and
// Receive waits for the next whatever `until` is. `address` is IPV4:PORT.
std::unique_ptr<Link> JsonLink(const std::string& address, size_t lanes);

// OK if GET `path` answers 200.
absl::Status HttpGet(const std::string& address, const std::string& path);

}  // namespace playvane::speed
