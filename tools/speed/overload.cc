#include "tools/speed/overload.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "tools/speed/bench.h"

namespace playvane::speed {
namespace {

constexpr size_t kPeriods = 10;

// One row of the report. It counts events.
struct Period {
  double sent = 0;
  double stored = 0;
  double shed = 0;
  std::vector<double> shed_ms;
  double peak_bytes = 0;
};

// Sends `play` on schedule, and then kills the server. A request that the server sheds is kept, and
// sent again when its sender is next due.
absl::StatusOr<std::array<Period, kPeriods>> Overload(Bench& bench, const Traffic& play,
                                                      double seconds, double events_per_second) {
  struct Unacknowledged {
    std::string request;
    size_t events = 0;
    Clock::time_point sent;
  };
  std::vector<Unacknowledged> calls(play.senders);
  std::array<Period, kPeriods> periods;
  const Clock::time_point start = Clock::now();
  const auto period = [&]() -> Period& {
    return periods[std::min<size_t>(kPeriods * SecondsSince(start) / seconds, kPeriods - 1)];
  };
  Clock::time_point next_sample = start;

  Traffic traffic = play;
  traffic.write = [&](size_t sender, std::string& request) {
    Unacknowledged& call = calls[sender];
    if (call.request.empty()) call.events = play.write(sender, call.request);
    request = call.request;
    call.sent = Clock::now();
    period().sent += call.events;
    if (call.sent >= next_sample) {
      period().peak_bytes = std::max(period().peak_bytes, bench.MemoryBytes());
      next_sample = SecondsAfter(call.sent, 0.1);
    }
    return call.events;
  };
  traffic.check = [&](const Answer& answer) {
    Unacknowledged& call = calls[answer.sender];
    if (absl::IsResourceExhausted(answer.body.status())) {
      period().shed += call.events;
      period().shed_ms.push_back(1e3 * SecondsSince(call.sent));
      return absl::OkStatus();
    }
    period().stored += call.events;
    call.request.clear();
    return play.check(answer);
  };
  const Pace pace = {.seconds = seconds,
                     .events_per_second = events_per_second,
                     .period_seconds = seconds / kPeriods,
                     .interrupt = [&] { bench.server().Stop(SIGKILL); }};
  PV_TRY(Drive(bench.server(), traffic, pace).status());
  return periods;
}

}  // namespace

absl::StatusOr<lab::Report> RunOverload(const SpeedOptions& options,
                                        const OverloadOptions& overload) {
  PV_ASSIGN(auto bench, Bench::Start(options, {{.sessions = overload.sessions}}));
  const rlimit cap{overload.memory_mb << 20, overload.memory_mb << 20};
  if (prlimit(bench->server().pid(), RLIMIT_DATA, &cap, nullptr) != 0) {
    return absl::ErrnoToStatus(errno, "cannot cap the server's memory");
  }
  // Enough calls at once to fill every commit, for long enough to include the checkpoints that a
  // busy server puts off.
  Packing packing = {.senders = 256, .connections = 32, .run = 8};
  PV_ASSIGN(const Throughput sustained, bench->Play(packing, {std::min(overload.seconds, 40.0)}));
  // As many as the sessions can fill the requests of.
  packing.senders = overload.sessions * packing.run / packing.batch;
  PV_ASSIGN(const auto periods,
            Overload(*bench, bench->crowd().Play(packing), overload.seconds, 2 * sustained.rate()));
  bench->server().Start();
  PV_ASSIGN(const Throughput audit, bench->Audit());

  lab::Table table{.title = absl::StrCat("Thousands of events a second, against a sustainable ",
                                         static_cast<int>(sustained.rate() / 1e3)),
                   .label_columns = {"Until second"},
                   .columns = {"Sent", "Stored", "Shed", "Shed p50 ms", "Peak MB"},
                   .decimals = 0};
  const double seconds = overload.seconds / kPeriods;
  std::array<double, 2> peaks{};  // Of each half.
  double sent = 0;
  for (size_t i = 0; i < kPeriods; ++i) {
    const Period& period = periods[i];
    table.rows.push_back({{absl::StrCat(seconds * (i + 1))},
                          {{period.sent / seconds / 1e3},
                           {period.stored / seconds / 1e3},
                           {period.shed / seconds / 1e3},
                           {Latency::Of(period.shed_ms).p50},
                           {period.peak_bytes / 1e6}}});
    double& peak = peaks[2 * i / kPeriods];
    peak = std::max(peak, period.peak_bytes);
    sent += period.sent;
  }
  using lab::Target;
  return lab::Report{
      .experiment = "overload",
      .seed = options.seed,
      .tables = {table},
      .notes = {"Less than twice the rate is sent where flow control holds the sender back."},
      .targets = {
          Target::AtLeast("Sent over sustainable, at least",
                          sent / overload.seconds / sustained.rate(), 1.95),
          Target::AtLeast("Stored in the last tenth over the first, at least",
                          periods.back().stored / periods.front().stored, 0.9),
          Target::AtMost("Peak memory, second half over first, at most", peaks[1] / peaks[0], 1.1),
          Target::AtLeast("Sessions with every acknowledged event after SIGKILL, at least",
                          audit.events, overload.sessions)}};
}

}  // namespace playvane::speed
