#include "tools/speed/drive.h"

#include <deque>
#include <numeric>

#include "base/try.h"
#include "tools/lab/quantile.h"

namespace playvane::speed {

Latency Latency::Of(const std::vector<double>& milliseconds) {
  if (milliseconds.empty()) return {};
  const auto at = [&](double share) { return lab::Quantile(milliseconds, share); };
  return {milliseconds.size(), at(0.5), at(0.99), at(1)};
}

absl::StatusOr<Throughput> Drive(const MeasuredServer& server, const Traffic& traffic,
                                 const Pace& pace) {
  struct Call {
    Clock::time_point due;
    double events = 0;
  };
  const std::unique_ptr<Link> link = traffic.over_http
                                         ? HttpLink(server.http_address(), traffic.senders)
                                         : GrpcLink(server.grpc_address(), traffic.senders,
                                                    traffic.grpc_connections, server.credentials());
  std::vector<Call> calls(traffic.senders);
  std::deque<size_t> idle(traffic.senders);
  std::iota(idle.begin(), idle.end(), 0);
  size_t in_flight = 0;
  std::string request;
  std::vector<double> latencies;
  Throughput result;
  const Clock::time_point start = Clock::now();
  const bool paced = pace.events_per_second > 0;
  Clock::time_point due = start;
  Clock::time_point period_start = start;

  while (in_flight > 0 || !idle.empty()) {
    const Clock::time_point now = Clock::now();
    if (!paced || SecondsSince(period_start) >= pace.period_seconds) due = period_start = now;
    if (SecondsSince(start) >= pace.seconds || (pace.stop != nullptr && *pace.stop)) {
      if (pace.interrupt) pace.interrupt();
      if (pace.interrupt || in_flight == 0) break;
      idle.clear();
    }
    if (!idle.empty() && due <= now) {
      const size_t sender = idle.front();
      idle.pop_front();
      request.clear();
      calls[sender] = {due, static_cast<double>(traffic.write(sender, request))};
      if (calls[sender].events == 0) continue;
      link->Send(sender, traffic.method, request);
      ++in_flight;
      // A paced client that is behind still reads between its requests, or answers would seem late.
      if (!paced) continue;
      due = SecondsAfter(due, calls[sender].events / pace.events_per_second);
    }
    if (const auto answer = link->Receive(idle.empty() ? now + kTimeout : due)) {
      latencies.push_back(1e3 * SecondsSince(calls[answer->sender].due));
      result.seconds = SecondsSince(start);
      PV_TRY(traffic.check(*answer));
      result.events += calls[answer->sender].events;
      idle.push_back(answer->sender);
      --in_flight;
    } else if (idle.empty()) {
      return absl::DeadlineExceededError("the server stopped answering");
    }
  }
  result.latency = Latency::Of(latencies);
  return result;
}

}  // namespace playvane::speed
