// Connections that carry ready-made bytes, so that the client takes little of the machine.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace playvane::speed {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}
inline Clock::time_point SecondsAfter(Clock::time_point start, double seconds) {
  return start + std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline constexpr const char* kIngestMethod = "/playvane.v1.GameService/Ingest";
inline constexpr const char* kDecideMethod = "/playvane.v1.GameService/Decide";
inline constexpr const char* kStepMethod = "/playvane.v1.GameService/Step";
// Its handler reads one flag, so a call measures the transport alone.
inline constexpr const char* kEmptyMethod = "/grpc.health.v1.Health/Check";

// A server that says nothing for this long has failed the benchmark.
inline constexpr std::chrono::seconds kTimeout{60};

struct Answer {
  size_t sender = 0;
  // Valid until the next Receive.
  absl::StatusOr<std::string_view> body;
};

// Carries the calls of numbered senders, each of which makes one call at a time.
class Link {
 public:
  virtual ~Link() = default;
  // `method` must be a constant. A failure arrives as the call's answer.
  virtual void Send(size_t sender, const char* method, const std::string& request) = 0;
  // The next answer, or nothing if `until` comes first.
  virtual std::optional<Answer> Receive(Clock::time_point until) = 0;

  // Sends an empty request while no other is in flight, and waits for its answer.
  absl::Status Ping(const char* method) {
    Send(0, method, "");
    const std::optional<Answer> answer = Receive(Clock::now() + kTimeout);
    return answer ? answer->body.status() : absl::DeadlineExceededError("the server is silent");
  }
};

// What a client needs for a server with keys or TLS. Empty fields stand for none.
struct Credentials {
  std::string key;
  // The server's own, in PEM. It must have been made by PeerIdentity.
  std::string certificate;
};

// A channel with a connection of its own. Every `address` in this file is IPV4:PORT.
std::shared_ptr<grpc::Channel> GrpcChannel(const std::string& address,
                                           const Credentials& credentials);

// The senders are spread over the connections, which open on first use. One thread may send while
// another receives. Destruction cancels the calls in flight.
std::unique_ptr<Link> GrpcLink(const std::string& address, size_t senders, size_t connections = 1,
                               const Credentials& credentials = {});

// POSTs JSON, or GETs if the request is empty, on a keep-alive connection for each sender. Answers
// come in the order of sending, and Receive waits for the next whatever `until` is. Any failure is
// Unavailable.
std::unique_ptr<Link> HttpLink(const std::string& address, size_t senders);

}  // namespace playvane::speed
