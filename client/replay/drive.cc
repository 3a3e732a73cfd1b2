#include "client/replay/drive.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/quoting.h"

namespace playvane {
namespace {

using DriveClock = std::chrono::steady_clock;

constexpr size_t kProblemsKept = 10;
// The most events that are made between two polls for answers.
constexpr size_t kBurstEvents = 4096;
// A timed run keeps its schedule until this many events await an answer: about 60 MB of them.
constexpr size_t kTimedWindow = size_t{1} << 18;
// Each open call takes some 15 KB in gRPC.
constexpr size_t kMaxOpenDecisions = 4096;
// The longest sleep, so that an interruption is noticed.
constexpr Seconds kLongestWait(0.05);

class RoundRobinTransport final : public sdk::Transport {
 public:
  RoundRobinTransport(const Endpoint& server, size_t size) {
    while (connections_.size() < size) connections_.push_back(server.Connect());
  }

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(sdk::Reply)> done) override {
    connections_[calls_++ % connections_.size()]->Call(method, std::move(request), timeout,
                                                       std::move(done));
  }

 private:
  std::vector<std::unique_ptr<sdk::Transport>> connections_;
  size_t calls_ = 0;
};

size_t WindowOf(const DriveOptions& drive) {
  if (drive.window != 0) return drive.window;
  // One batch in flight and one ready behind it. More would only add to the latency.
  const size_t busy = 2 * drive.batch_events * drive.batches_in_flight;
  return drive.pace.is_timed() ? kTimedWindow : std::min(busy, kTimedWindow);
}

class Driver {
 public:
  Driver(Traffic& traffic, const ReplayOptions& options, const DriveOptions& drive)
      : traffic_(traffic),
        options_(options),
        drive_(drive),
        window_(WindowOf(drive)),
        schedule_(traffic, drive.pace),
        // The window bounds the queue, so that nothing is ever dropped for want of room.
        client_({.game = options.game,
                 .batch_events = drive.batch_events,
                 .batches_in_flight = drive.batches_in_flight,
                 .max_queued_bytes = std::numeric_limits<size_t>::max(),
                 .max_backoff = std::chrono::seconds(1),
                 .answer_timeout = options.patience,
                 .shutdown_timeout = {}},
                std::make_unique<RoundRobinTransport>(options.server, drive.connections)) {}

  DriveResult Run() && {
    Connect();
    start_ = DriveClock::now();
    while (sending_ || result_.events.queued > 0 || !asked_.empty()) {
      const Seconds pause = sending_ ? SendDue() : kLongestWait;
      // Poll counts in milliseconds, and a schedule is finer than that.
      const auto wait = std::chrono::floor<std::chrono::milliseconds>(pause);
      if (wait.count() == 0) std::this_thread::sleep_for(pause);
      Collect(client_.Poll(wait));
      if (Stalled()) break;
      ShowProgress();
    }
    // The SDK may have counted an event as answered before its receipt was polled.
    Collect(client_.Poll());
    return std::move(result_);
  }

 private:
  struct Asked {
    DriveClock::time_point due;
    std::optional<size_t> waiting_seat;
  };

  Seconds Now() const { return DriveClock::now() - start_; }

  // One call on each connection, so that no event's latency includes a handshake.
  void Connect() {
    for (size_t i = 0; i < drive_.connections; ++i) client_.GetPlayer("playvane-replay");
    for (size_t answers = 0; answers < drive_.connections;) {
      answers += client_.Poll(options_.patience).players.size();
    }
  }

  // Sends a burst of the events that are due. Returns how long to wait for answers.
  Seconds SendDue() {
    result_.interrupted = options_.interrupted != nullptr && *options_.interrupted;
    if (result_.interrupted) sending_ = false;
    Seconds pause{};
    size_t sent = 0;
    while (sending_ && sent < kBurstEvents) {
      if (!schedule_.ready()) {
        sending_ = !asked_.empty();
        pause = kLongestWait;
        break;
      }
      const Seconds now = Now();
      const Seconds due = drive_.pace.is_timed() ? schedule_.NextDue() : now;
      if (drive_.duration && (due >= *drive_.duration || now >= *drive_.duration + kOvertime)) {
        result_.overran = due < *drive_.duration;
        sending_ = false;
      } else if (due > now) {
        pause = std::min(due - now, kLongestWait);
        break;
      } else if (result_.events.queued + sent + asked_.size() >= window_ ||
                 asked_.size() >= kMaxOpenDecisions) {
        pause = kLongestWait;
        break;
      } else {
        result_.max_lag = std::max(result_.max_lag, now - due);
        SendOne(start_ + std::chrono::duration_cast<DriveClock::duration>(due));
        ++sent;
      }
    }
    if (sent > 0) client_.Flush({});
    return pause;
  }

  void SendOne(DriveClock::time_point due) {
    const size_t seat = schedule_.Take();
    const Traffic::Played played = traffic_.Play(seat, client_, due.time_since_epoch().count());
    if (played.asked != 0) {
      asked_[played.asked] = {due, played.waits ? std::optional(seat) : std::nullopt};
    }
    if (!played.waits && !played.finished) schedule_.Return(seat);
  }

  void Collect(sdk::Updates updates) {
    result_.events = client_.stats();
    for (const sdk::Receipt& receipt : updates.receipts) {
      const DriveClock::time_point due{DriveClock::duration(receipt.tag)};
      result_.acknowledgements.Record(receipt.answered_at - due);
      result_.elapsed = std::max<Seconds>(result_.elapsed, receipt.answered_at - start_);
    }
    if (!updates.receipts.empty() || result_.events.queued == 0) last_heard_ = Now();
    for (const sdk::Decision& decision : updates.decisions) Settle(decision);
    for (sdk::Problem& problem : updates.problems) {
      if (problem.kind == sdk::Problem::Kind::kRetrying) {
        last_failure_ = problem.message;
      } else if (result_.problems.size() < kProblemsKept) {
        result_.problems.push_back(std::move(problem));
      }
    }
  }

  void Settle(const sdk::Decision& decision) {
    const Asked asked = asked_.extract(decision.request).mapped();
    if (decision.error.empty()) {
      result_.decisions.Record(decision.answered_at - asked.due);
      result_.decide_calls.Record(decision.answered_at - decision.sent_at);
      result_.placements += decision.place.size();
    } else if (result_.failed_decisions++ == 0) {
      result_.decision_failure = decision.error;
    }
    if (!asked.waiting_seat) return;
    traffic_.ApplyDecision(*asked.waiting_seat, decision);
    schedule_.Return(*asked.waiting_seat);
  }

  bool Stalled() {
    if (Now() - last_heard_ < options_.patience) return false;
    result_.stall = DescribeStall(options_, result_, last_failure_);
    return true;
  }

  void ShowProgress() {
    const Seconds now = Now();
    if (!options_.show_progress || now - shown_at_ < kProgressInterval) return;
    const uint64_t acknowledged = result_.acknowledged();
    options_.show_progress(absl::StrFormat(
        "%s%.1f s: %d events, %.0f a second, p99 %.1f ms, %d waiting",
        result_.interrupted ? "Stopping, " : "", now.count(), acknowledged,
        static_cast<double>(acknowledged - shown_events_) / (now - shown_at_).count(),
        Seconds(result_.acknowledgements.Percentile(99)).count() * 1000, result_.events.queued));
    shown_at_ = now;
    shown_events_ = acknowledged;
  }

  Traffic& traffic_;
  const ReplayOptions& options_;
  const DriveOptions& drive_;
  const size_t window_;
  Schedule schedule_;
  sdk::Client client_;

  DriveClock::time_point start_;
  bool sending_ = true;
  absl::flat_hash_map<sdk::RequestId, Asked> asked_;
  // When the server last acknowledged anything, or had nothing to acknowledge.
  Seconds last_heard_{};
  std::string last_failure_ = "no reply";
  Seconds shown_at_{};
  uint64_t shown_events_ = 0;
  DriveResult result_;
};

}  // namespace

std::string DescribeStall(const ReplayOptions& options, const DriveResult& sent,
                          const std::string& cause) {
  return absl::StrCat("the server at ", Printable(options.server.address),
                      " stopped acknowledging after ", sent.acknowledged(), " events (",
                      Printable(cause), ")");
}

DriveResult Drive(Traffic& traffic, const ReplayOptions& options, const DriveOptions& drive) {
  return Driver(traffic, options, drive).Run();
}

}  // namespace playvane
