#include "client/sdk/cpp/transports/failover.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "client/sdk/cpp/hang_detector.h"
#include "client/sdk/cpp/mutex.h"

namespace playvane::sdk {
namespace {

// Any response shows that a server is there, so it need not even know the method.
constexpr std::string_view kHealthMethod = "/grpc.health.v1.Health/Check";

// Whether a reply may have come from the transport. A connection that breaks in mid-call can give
// any of the first five, and a key that is withheld gives the last.
bool MayBeLocal(Code code) {
  switch (code) {
    case Code::kUnavailable:
    case Code::kCancelled:
    case Code::kUnknown:
    case Code::kInternal:
    case Code::kDeadlineExceeded:
    case Code::kUnauthenticated:
      return true;
    default:
      return false;
  }
}

// Whether another address might do better. A proxy in front of this one can send any status, so a
// batch moves on after every failure but overload, which it would only spread. Other calls stay
// with the codes that can be the server's answer to them.
bool IsWorthAnotherServer(std::string_view method, Code code) {
  if (method.ends_with("/Step") || method.ends_with("/Ingest"))
    return code != Code::kOk && code != Code::kResourceExhausted;
  return MayBeLocal(code) || code == Code::kUnimplemented || code == Code::kPermissionDenied;
}

class MisaddressedTransport final : public Transport {
 public:
  explicit MisaddressedTransport(std::string error) : error_(std::move(error)) {}

  void Call(std::string_view /*method*/, std::string /*request*/,
            std::chrono::milliseconds /*timeout*/, std::function<void(Reply)> done) override {
    done({Code::kUnavailable, error_});
  }

 private:
  const std::string error_;
};

// All the work is done on one thread: the client's, or without a client one of its own. So the
// servers' transports are never called from inside their own callbacks, or from two threads.
class FailoverTransport final : public Transport {
 public:
  FailoverTransport(std::vector<std::string> addresses, const OpenTransport& open) {
    std::shuffle(addresses.begin(), addresses.end(), std::random_device());
    for (const std::string& address : addresses) servers_.push_back({address, open(address)});
  }

  ~FailoverTransport() override {
    {
      const MutexLock lock(mutex_);
      stopping_ = true;
      posted_.Signal();
    }
    if (thread_.joinable()) thread_.join();
    // They post their last replies, so they must go before the queue does.
    servers_.clear();
  }

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    OpenCall call = {std::string(method), std::move(request), Now() + timeout, std::move(done)};
    Post([this, call = std::move(call)]() mutable { Start(std::move(call)); });
  }

  void SetKey(const std::string& key) override {
    Post([this, key] {
      for (const Server& server : servers_) server.transport->SetKey(key);
    });
  }

  void UseClientThread(const std::function<void()>& wake) override {
    const MutexLock lock(mutex_);
    if (!thread_.joinable()) wake_client_ = wake;
  }

  std::chrono::steady_clock::time_point WorkOnClientThread() override {
    MutexLock lock(mutex_);
    if (!wake_client_) return Time::max();
    lock.Unlock();
    return Work();
  }

 private:
  using Time = HangDetector::Time;

  struct Server {
    std::string address;
    std::unique_ptr<Transport> transport;
    HangDetector detector;
  };

  struct OpenCall {
    std::string method;
    std::string request;
    Time deadline;
    std::function<void(Reply)> done;
    // Where it is now, and since when.
    size_t server = 0;
    Time sent_at;
    // By server. A call goes to each at most once.
    std::map<size_t, Reply> failures;
  };

  static Time Now() { return std::chrono::steady_clock::now(); }

  void Post(std::function<void()> task) {
    const MutexLock lock(mutex_);
    if (stopping_) return;
    tasks_.push_back(std::move(task));
    if (wake_client_) return wake_client_();
    if (!thread_.joinable()) thread_ = std::thread([this] { Run(); });
    posted_.Signal();
  }

  void Run() {
    for (;;) {
      const Time wake = Work();
      const MutexLock lock(mutex_);
      if (tasks_.empty() && !stopping_) posted_.WaitUntil(mutex_, wake);
      if (stopping_) return;
    }
  }

  // Returns when there is more to do, if nothing is posted before.
  Time Work() {
    MutexLock lock(mutex_);
    const std::vector<std::function<void()>> tasks = std::exchange(tasks_, {});
    lock.Unlock();
    for (const std::function<void()>& task : tasks) task();
    return StartHealthChecks();
  }

  // Returns when the next health check is due.
  Time StartHealthChecks() {
    Time wake = Time::max();
    for (size_t i = 0; i < servers_.size(); ++i) {
      HangDetector& detector = servers_[i].detector;
      if (const Time now = Now(); detector.check_at() <= now) {
        Exchange(i, kHealthMethod, "", detector.StartHealthCheck(now), [](const Reply&) {});
      }
      wake = std::min(wake, detector.check_at());
    }
    return wake;
  }

  // Calls one server, tells its detector how that went, and gives `then` the reply on this thread.
  void Exchange(size_t server, std::string_view method, const std::string& request,
                const HangDetector::Wait& wait, std::function<void(Reply)> then) {
    servers_[server].transport->Call(
        method, request, std::chrono::ceil<std::chrono::milliseconds>(wait.deadline - wait.start),
        [this, server, wait, then = std::move(then)](Reply reply) {
          Post([this, server, wait, then, reply = std::move(reply), now = Now()]() mutable {
            HangDetector& detector = servers_[server].detector;
            const bool was_hung = detector.hung();
            detector.Finish(wait, MayBeLocal(reply.code), now);
            then(std::move(reply));
            if (detector.hung() != was_hung) LeaveHungServers();
          });
        });
  }

  // The first server, from the current one on, that does not hang and has not had `call`.
  std::optional<size_t> NextServer(const OpenCall& call) const {
    for (size_t step = 0; step < servers_.size(); ++step) {
      const size_t server = (current_ + step) % servers_.size();
      if (!servers_[server].detector.hung() && !call.failures.contains(server)) return server;
    }
    return std::nullopt;
  }

  void Start(OpenCall call) {
    const size_t server = NextServer(call).value_or(current_);
    calls_.emplace(++last_call_, std::move(call));
    Send(last_call_, server);
  }

  void Send(uint64_t id, size_t server) {
    OpenCall& call = calls_.at(id);
    call.server = server;
    call.sent_at = Now();
    const HangDetector::Wait wait =
        servers_[server].detector.StartCall(call.sent_at, std::max(call.deadline, call.sent_at));
    Exchange(server, call.method, call.request, wait,
             [this, id, server](Reply reply) { Receive(id, server, std::move(reply)); });
  }

  void Receive(uint64_t id, size_t server, Reply reply) {
    const auto found = calls_.find(id);
    if (found == calls_.end() || found->second.server != server) return;  // It has moved on.
    OpenCall& call = found->second;
    if (!IsWorthAnotherServer(call.method, reply.code)) {
      if (call.failures.contains(current_) || servers_[current_].detector.hung()) current_ = server;
      calls_.extract(found).mapped().done(std::move(reply));
      return;
    }
    call.failures.emplace(server, std::move(reply));
    const std::optional<size_t> next = NextServer(call);
    const Time now = Now();
    if (next && now < call.deadline) return Send(id, *next);
    // A server can answer health checks and still sit on its calls, as when its disk is stuck.
    if (next && server == current_ && now - call.sent_at >= HangDetector::kHangTime)
      current_ = *next;
    const Reply failure = FailureOf(call);
    calls_.extract(found).mapped().done(failure);
  }

  // A call with nowhere else to go stays, as its server may only be slow.
  void LeaveHungServers() {
    for (auto& [id, call] : calls_) {
      if (!servers_[call.server].detector.hung()) continue;
      if (const std::optional<size_t> next = NextServer(call)) {
        call.failures.emplace(call.server, Reply{Code::kUnavailable, "it does not respond"});
        Send(id, *next);
      }
    }
  }

  // Gives each server's cause. A refused key sets the code, as waiting does not cure it.
  Reply FailureOf(const OpenCall& call) const {
    const auto any = [&](Code code) {
      return std::any_of(call.failures.begin(), call.failures.end(),
                         [&](const auto& failure) { return failure.second.code == code; });
    };
    Reply reply = {call.failures.at(call.server).code};
    if (reply.code != Code::kDeadlineExceeded && any(Code::kUnavailable)) {
      reply.code = Code::kUnavailable;
    }
    if (any(Code::kUnauthenticated)) reply.code = Code::kUnauthenticated;
    for (const auto& [server, failure] : call.failures) {
      if (!reply.body.empty()) reply.body += "; ";
      reply.body += servers_[server].address + ": " + failure.body;
    }
    return reply;
  }

  Mutex mutex_;
  CondVar posted_;
  std::vector<std::function<void()>> tasks_ PV_GUARDED_BY(mutex_);

  std::function<void()> wake_client_ PV_GUARDED_BY(mutex_);
  bool stopping_ PV_GUARDED_BY(mutex_) = false;

  // Only the thread uses these.
  std::vector<Server> servers_;
  size_t current_ = 0;
  std::map<uint64_t, OpenCall> calls_;
  uint64_t last_call_ = 0;

  std::thread thread_;
};

}  // namespace

std::unique_ptr<Transport> MakeFailoverTransport(const AddressList& list,
                                                 const OpenTransport& open) {
  if (!list.error.empty()) return std::make_unique<MisaddressedTransport>(list.error);
  if (list.addresses.size() == 1) return open(list.addresses.front());
  return std::make_unique<FailoverTransport>(list.addresses, open);
}

}  // namespace playvane::sdk
