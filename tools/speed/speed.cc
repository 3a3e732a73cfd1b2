#include "tools/speed/speed.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "tools/speed/bench.h"
#include "tools/speed/exporting.h"
#include "tools/speed/findings.h"
#include "tools/speed/game_loop.h"
#include "tools/speed/ranking.h"
#include "tools/speed/redis.h"

namespace playvane::speed {
namespace {

using absl::StrCat;

constexpr uint32_t kShortSessionActions = 40;
constexpr size_t kCallsInFlight = 64;
constexpr int kTurns = 4;
constexpr size_t kStepDecisions = 256;
constexpr size_t kPlayersPerConnection = 60;
constexpr double kBackgroundEventsPerSecond = 200'000;
// A second crowd's players are numbered from here, so that none is also the first's.
constexpr uint64_t kOtherPlayers = uint64_t{1} << 32;
constexpr double kMegabyte = 1e6;

// Endless decisions for the crowd's players, at random.
Traffic Decisions(const CrowdOptions& crowd, size_t senders) {
  auto write = [crowd, random = bots::Random(crowd.seed)](size_t, std::string& request) mutable {
    request = DecideBytes(crowd.types, random.Below(crowd.sessions), random.Below(kRooms));
    return 1;
  };
  const auto check = [](const Answer& answer) { return SaysRecovering(answer).status(); };
  return {.method = kDecideMethod, .senders = senders, .write = write, .check = check};
}

// The same, many in each Step.
Traffic BatchedDecisions(const CrowdOptions& crowd) {
  auto write = [crowd, random = bots::Random(crowd.seed)](size_t, std::string& request) mutable {
    std::array<uint64_t, kStepDecisions> players{};
    for (uint64_t& player : players) player = random.Below(crowd.sessions);
    request = StepBytes(crowd.types, players, random.Below(kRooms));
    return players.size();
  };
  const auto check = [](const Answer& answer) { return CheckDecisions(answer, kStepDecisions); };
  return {.method = kStepMethod, .senders = 8, .write = write, .check = check};
}

// The workloads, and the references that they share.
class Workloads {
 public:
  Workloads(const SpeedOptions& options, Findings& findings)
      : options_(options), sizes_(options.sizes), findings_(findings) {}

  // Each reference is measured once, before the first workload that needs it.
  absl::Status Redis() {
    if (!redis_.name.empty()) return absl::OkStatus();
    PV_ASSIGN(const Throughput measured,
              MeasureRedis(options_.directory, sizes_.sessions, sizes_.redis_events));
    redis_ = findings_.AddRate("Redis", measured);
    return absl::OkStatus();
  }

  absl::Status Baseline() {
    if (!baseline_.name.empty()) return absl::OkStatus();
    PV_ASSIGN(auto bench, Bench::Start(options_));
    PV_ASSIGN(const Throughput measured, bench->Play({}, {sizes_.seconds}));
    baseline_ = findings_.AddRate("baseline", measured);
    baseline_growth_bytes_ = bench->MemoryBytes() - bench->idle_bytes();
    PV_TRY(bench->server().Shutdown());
    baseline_disk_bytes_ = bench->DiskBytes();
    return absl::OkStatus();
  }

  absl::Status Interleaved() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    PV_ASSIGN(const Throughput measured, bench->Play({.actions = sizes_.session_actions}));
    findings_.AddRate("interleaved", measured, redis_, 5);
    PV_TRY(bench->server().Shutdown());
    const double bytes = bench->DiskBytes();
    findings_.AddFigure("interleaved: actions stored", bench->crowd().actions());
    findings_.AddFigure("interleaved: MB on disk after a clean stop", bytes / kMegabyte, 1);
    findings_.AddLimit("interleaved: bytes on disk per action", bytes / bench->crowd().actions(),
                       16);
    return absl::OkStatus();
  }

  // With as many events in flight as Redis has.
  absl::Status Deep() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    return Rate("deep", *bench, {.senders = kRedisClients, .actions = sizes_.session_actions},
                redis_);
  }

  absl::Status Runs() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    return Rate("runs", *bench, {.run = 16, .actions = sizes_.session_actions}, redis_, 6);
  }

  absl::Status Short() {
    const CrowdOptions crowd = {
        .session_actions = kShortSessionActions, .sessions_per_player = 2, .staggered = true};
    PV_ASSIGN(auto bench, Bench::Start(options_, {crowd}));
    return Rate("short", *bench, {}, redis_, 3.5);
  }

  // The two servers take turns, so that both meet the same noise.
  absl::Status Secure() {
    PV_ASSIGN(auto plain, Bench::Start(options_));
    PV_ASSIGN(auto secure, Bench::Start(options_, {.secure = true}));
    std::array<Throughput, 2> sums;
    for (int turn = 0; turn < 2 * kTurns; ++turn) {
      Bench& bench = turn % 2 == 0 ? *plain : *secure;
      PV_ASSIGN(const Throughput measured, bench.Play({}, {sizes_.seconds / 2}));
      sums.at(turn % 2).events += measured.events;
      sums.at(turn % 2).seconds += measured.seconds;
      PV_TRY(bench.AwaitCheckpoint());
    }
    findings_.AddRate("secure", sums[1], findings_.AddRate("plain", sums[0]), 0.85);
    return absl::OkStatus();
  }

  absl::Status Export() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    PV_ASSIGN(const Throughput ingest,
              bench->Play({.actions = sizes_.session_actions / 2 + sizes_.warm_up_actions}));
    PV_ASSIGN(const Throughput exported, ExportEvents(options_, *bench));
    findings_.AddRate("export", exported, findings_.AddRate("ingest before it", ingest), 1.5);
    return absl::OkStatus();
  }

  absl::Status Loop() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    PV_ASSIGN(const Throughput alone, PlayLoops(*bench, 1, sizes_.seconds / 4));
    findings_.AddRate("loop: one player", alone);
    // What a client without Step has to wait for, at the least.
    PV_ASSIGN(const Throughput events,
              bench->Play({.senders = 1, .batch = 4, .run = 4}, {sizes_.seconds / 4}));
    PV_ASSIGN(const Throughput decisions,
              bench->Measure(Decisions(bench->crowd().options(), 1), {sizes_.seconds / 4}));
    findings_.AddLimit("loop: one player's median wait over that of an Ingest and a Decide",
                       alone.latency.p50 / (events.latency.p50 + decisions.latency.p50), 1);
    PV_ASSIGN(const Throughput measured,
              PlayLoops(*bench, sizes_.sessions / 5, 2 * sizes_.seconds));
    findings_.AddRate("loop", measured, empty_, 4);
    return absl::OkStatus();
  }

  absl::Status Empty() {
    if (!empty_.name.empty()) return absl::OkStatus();
    PV_ASSIGN(auto bench, Bench::Start(options_));
    const Traffic empty_calls = {
        .method = kEmptyMethod,
        .senders = kCallsInFlight,
        .write = [](size_t, std::string&) { return 1; },
        .check = [](const Answer& answer) { return answer.body.status(); }};
    PV_ASSIGN(const Throughput empty, bench->Measure(empty_calls, {sizes_.seconds}));
    empty_ = findings_.AddRate("empty RPC", empty);
    return absl::OkStatus();
  }

  absl::Status Single() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    return Rate("single", *bench, {.senders = kCallsInFlight, .batch = 1}, empty_, 0.4);
  }

  absl::Status Json() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    return Rate("json", *bench, {.encoding = Encoding::kJson}, redis_, 1);
  }

  absl::Status Decide() {
    if (!std::isnan(steady_p99_ms_)) return absl::OkStatus();
    PV_ASSIGN(auto bench, Bench::Start(options_));
    // Players need some history before any of them can be in recovery.
    PV_TRY(bench->Fill(bench->crowd(), uint64_t{3} * sizes_.warm_up_actions));
    const Traffic load = bench->crowd().Play({.senders = 32});
    // At the default size it lasts for two whole rounds of checkpoints.
    PV_ASSIGN(const Probed steady,
              ProbeDuring(*bench, load, {6 * sizes_.seconds, kBackgroundEventsPerSecond}));
    findings_.AddRate("decide: its load", steady.load);
    findings_.AddDecisions("ingest", steady);
    lab::Target& target =
        findings_.AddLimit("decide: acknowledgements' p99 over their p50, at 200,000 events/s",
                           steady.load.latency.p99 / steady.load.latency.p50, 8);
    // The ratio says nothing if the server did not keep up with the load.
    target.met &= steady.load.rate() >= 0.98 * kBackgroundEventsPerSecond;
    steady_p99_ms_ = steady.decide.p99;

    std::atomic<bool> fitted = false;
    auto fit = std::async(std::launch::async, [&] {
      absl::Status status = bench->FitProfile();
      fitted = true;
      return status;
    });
    const Pace until_fitted = {.events_per_second = kBackgroundEventsPerSecond, .stop = &fitted};
    PV_ASSIGN(const Probed fitting, ProbeDuring(*bench, load, until_fitted));
    findings_.AddDecisions("ingest and FitProfile", fitting);
    findings_.AddLimit("decide: p99 during a fit over that without",
                       fitting.decide.p99 / steady_p99_ms_, 2);
    return fit.get();
  }

  absl::Status Rank() { return MeasureRanking(options_, findings_); }

  absl::Status Sessions() {
    const size_t few = sizes_.sessions;
    const size_t many = 10 * few;
    PV_ASSIGN(auto bench, Bench::Start(options_, {{.sessions = many}}));
    PV_TRY(Rate("sessions", *bench, {}, baseline_, 0.5));
    const double growth = bench->MemoryBytes() - bench->idle_bytes();
    findings_.AddFigure("sessions: MB resident in a server just started, which is subtracted",
                        bench->idle_bytes() / kMegabyte, 1);
    const std::string name = "sessions: bytes resident per session";
    findings_.AddFigure(StrCat(name, ", at ", few), baseline_growth_bytes_ / few);
    findings_.AddFigure(StrCat(name, ", at ", many), growth / many);
    findings_.AddFigure(name + " added between the two",
                        (growth - baseline_growth_bytes_) / (many - few));
    findings_.AddLimit(StrCat(name, ", at ", many), growth / many, 4'096);
    return absl::OkStatus();
  }

  absl::Status Database() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    // Brief visits, because the number of players is what could cost memory.
    constexpr uint32_t kVisitActions = 10;
    Crowd visitors(OtherPlayers(sizes_.sessions, kVisitActions));
    const size_t step = std::max<size_t>(1, sizes_.stored_players / 4 / sizes_.sessions);
    std::vector<double> memory;
    for (size_t rounds = 0; rounds * sizes_.sessions < sizes_.stored_players ||
                            bench->DatabaseBytes() < 10 * baseline_disk_bytes_;) {
      rounds += step;
      PV_TRY(bench->Fill(visitors, rounds * kVisitActions));
      memory.push_back(bench->MemoryBytes() / kMegabyte);
      findings_.AddFigure(
          StrCat("database: MB resident with ", rounds * sizes_.sessions, " players stored"),
          memory.back(), 1);
    }
    findings_.AddLimit("database: resident memory at the last count of players over the first",
                       memory.back() / memory.front(), 1.25);
    // Clears the visitors' backlog of checkpoints, so that size alone differs from the baseline.
    PV_TRY(bench->Restart());
    const std::string disk = "database: MB on disk ";
    findings_.AddFigure(disk + "after the baseline", baseline_disk_bytes_ / kMegabyte, 1);
    findings_.AddFigure(disk + "before this workload", bench->DiskBytes() / kMegabyte, 1);
    return Rate("database", *bench, {}, baseline_, 0.5);
  }

  absl::Status Restart() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    ChildServer& server = bench->server();
    const Pace until_killed = {.seconds = sizes_.seconds,
                               .interrupt = [&] { server.Stop(SIGKILL); }};
    PV_ASSIGN(const Throughput load, bench->Play({}, until_killed));
    const Clock::time_point killed = Clock::now();
    server.Start();
    PV_TRY(RetryWhileUnavailable(std::chrono::milliseconds(2), [&] {
      return HttpLink(server.http_address(), 1)->Ping("/readyz");
    }));
    findings_.AddLimit("restart: seconds from SIGKILL to ready", SecondsSince(killed), 5);
    PV_ASSIGN(const Throughput audit, bench->Audit());
    findings_.AddFigure("restart: events/s before SIGKILL", load.rate());
    findings_.AddFigure("restart: sessions found to hold all that was acknowledged", audit.events);
    return absl::OkStatus();
  }

  absl::Status Types() {
    for (const size_t types : {30, 64}) {
      PV_ASSIGN(auto bench, Bench::Start(options_, {{.types = types}}));
      PV_TRY(Rate(StrCat("types: ", types), *bench, {}, baseline_));
    }
    return absl::OkStatus();
  }

  absl::Status Connections() {
    const size_t count = sizes_.connections;
    PV_ASSIGN(auto bench, Bench::Start(options_, {{.sessions = count * kPlayersPerConnection}}));
    Packing packing = {.senders = count, .connections = count, .batch = kPlayersPerConnection};
    PV_TRY(Rate("connections", *bench, packing, baseline_));

    // A game server that reconnects opens a new session for each of its players.
    Crowd returning = bench->crowd().Returning();
    packing.batch *= 2;
    packing.run = 2;
    packing.actions = 1;
    PV_ASSIGN(const Throughput reconnecting, bench->Measure(returning.Play(packing)));
    findings_.AddRate("connections: reconnecting", reconnecting);
    findings_.AddFigure("connections: seconds until all have reconnected and been acknowledged",
                        reconnecting.seconds, 3);
    return absl::OkStatus();
  }

  absl::Status Cold() {
    PV_ASSIGN(auto bench, Bench::Start(options_));
    Crowd departed(OtherPlayers(sizes_.cold_players, kShortSessionActions));
    PV_TRY(bench->Fill(departed, kShortSessionActions));
    // Only a restart makes sure that none of them is in memory.
    PV_TRY(bench->Restart());
    Crowd returning = departed.Returning();
    PV_ASSIGN(const Probed probed,
              ProbeDuring(*bench, returning.Play({.run = 2, .actions = 1}), {}));
    findings_.AddRate("cold", probed.load);
    findings_.AddFigure("cold: players loaded in a second",
                        sizes_.cold_players / probed.load.seconds);
    findings_.AddDecisions("cold loads of other players", probed);
    findings_.AddLimit("cold: Decide's p99 over that at 200,000 events/s",
                       probed.decide.p99 / steady_p99_ms_, 2);
    return absl::OkStatus();
  }

  absl::Status SlowSync() {
    PV_ASSIGN(auto bench, Bench::Start(options_, {.flags = {"--sync-delay-ms", "2"}}));
    // With slow commits the rate is set by how much is in flight. The second is Redis's amount.
    for (const size_t senders : {8, 50}) {
      PV_TRY(Rate(StrCat("slow-sync: ", senders, " in flight"), *bench, {senders}, baseline_));
    }
    return absl::OkStatus();
  }

  // One server flat out, against the same on SQLite.
  absl::Status Postgres() {
    const Packing whole_sessions = {.actions = sizes_.session_actions};
    PV_ASSIGN(auto bench, Bench::Start(options_));
    PV_ASSIGN(const Throughput sqlite, bench->Play(whole_sessions));
    findings_.AddRate("postgres: the same on SQLite", sqlite);
    bench.reset();

    PV_ASSIGN(bench, Bench::Start(options_, {.postgres_servers = 1}));
    PV_ASSIGN(const Throughput measured, bench->Play(whole_sessions));
    findings_.AddRate("postgres", measured, {"SQLite", sqlite.rate()}, 0.6);
    AddDatabaseCosts("postgres", measured);
    PV_TRY(bench->server().Shutdown());
    const double bytes = bench->server().QueryNumber("SELECT pg_total_relation_size('chunks')");
    findings_.AddFigure("postgres: bytes of stored events per action",
                        bytes / bench->crowd().actions(), 1);
    return absl::OkStatus();
  }

  // What it costs to have players online who each send one event a second.
  absl::Status Online() {
    const size_t players = 10 * sizes_.sessions;
    // At the default size it lasts for two whole rounds of checkpoints.
    const Pace pace = {15 * sizes_.seconds, static_cast<double>(players)};
    PV_ASSIGN(auto bench,
              Bench::Start(options_, {.crowd = {.sessions = players}, .postgres_servers = 1}));
    const MeasuredServer& server = bench->server();
    const Traffic traffic = bench->crowd().Play({.senders = 64});
    PV_TRY(Drive(server, traffic, {pace.seconds / 2, pace.events_per_second}).status());
    const char* rewritten =
        "SELECT n_tup_upd FROM pg_stat_user_tables WHERE relname = 'player_rows'";
    const double rewritten_before = server.QueryNumber(rewritten);
    PV_ASSIGN(const Throughput measured, bench->Measure(traffic, pace));
    findings_.AddRate("online", measured);
    AddDatabaseCosts("online", measured);
    findings_.AddLimit("online: bytes of PostgreSQL's log per event",
                       measured.log_bytes / measured.events, 60);
    findings_.AddLimit("online: PostgreSQL's µs per event",
                       1e6 * measured.database_seconds / measured.events, 1.5);
    findings_.AddFigure("online: players checkpointed in a second",
                        (server.QueryNumber(rewritten) - rewritten_before) / measured.seconds);
    const double bytes = server.QueryNumber(
        "SELECT pg_total_relation_size('player_rows') + pg_total_relation_size('session_rows') + "
        "pg_total_relation_size('names')");
    findings_.AddFigure("online: bytes in PostgreSQL per player, without events", bytes / players);
    bench->server().Stop(SIGKILL);
    const Clock::time_point killed = Clock::now();
    bench->server().Start();
    PV_TRY(RetryWhileUnavailable(std::chrono::milliseconds(50),
                                 [&] { return bench->Audit().status(); }));
    findings_.AddFigure("online: seconds from SIGKILL until every session is found whole",
                        SecondsSince(killed), 1);
    return absl::OkStatus();
  }

  absl::Status Forwarding() {
    PV_ASSIGN(auto bench,
              Bench::Start(options_, {.flags = {"--no-background-fits"}, .postgres_servers = 1}));
    const Traffic play = bench->crowd().Play({.senders = 32});
    const Traffic decisions = Decisions(bench->crowd().options(), kCallsInFlight);
    const Traffic steps = BatchedDecisions(bench->crowd().options());
    // A fixed rate, so that commits are alike with one server and with two.
    const Pace pace{2 * sizes_.seconds, 10.0 * sizes_.sessions};
    std::array<Throughput, 2> events;
    std::array<Throughput, 2> calls;
    std::array<Throughput, 2> batches;
    for (const size_t added : {0, 1}) {
      if (added > 0) PV_TRY(bench->AddServer());
      const std::string servers = added == 0 ? "one server" : "two servers";
      PV_TRY(Drive(bench->server(), play, {pace.seconds / 8, pace.events_per_second}).status());
      PV_ASSIGN(events[added], bench->Measure(play, pace));
      PV_ASSIGN(calls[added], bench->Measure(decisions, {sizes_.seconds}));
      PV_ASSIGN(batches[added], bench->Measure(steps, {sizes_.seconds}));
      findings_.AddRate("forwarding: decisions in a Step, " + servers, batches[added]);
      findings_.AddRate("forwarding: events, " + servers, events[added]);
      findings_.AddRate("forwarding: Decide, " + servers, calls[added]);
    }
    // With two servers, half of the players are the other's.
    const auto cost = [](const std::array<Throughput, 2>& runs) {
      return 2e6 *
             (runs[1].server_seconds / runs[1].events - runs[0].server_seconds / runs[0].events);
    };
    findings_.AddLimit("forwarding: µs added by a forwarded event", cost(events), 1.5);
    findings_.AddLimit("forwarding: µs added by a forwarded decision in a Step", cost(batches), 5);
    findings_.AddFigure("forwarding: µs added by a forwarded Decide, on both servers", cost(calls),
                        1);
    return absl::OkStatus();
  }

  absl::Status Failover() {
    const double lease = sizes_.lease_seconds;
    const size_t players = 10 * sizes_.sessions;
    PV_ASSIGN(auto bench, Bench::Start(options_, {.crowd = {.sessions = players},
                                                  .flags = {"--lease", StrCat(lease, "s")},
                                                  .postgres_servers = 3}));
    const Pace until_killed = {.seconds = 2 * sizes_.seconds,
                               .events_per_second = static_cast<double>(players),
                               .interrupt = [&] { bench->added_server(0).Stop(SIGKILL); }};
    PV_TRY(Drive(bench->server(), bench->crowd().Play({.senders = 64}), until_killed).status());
    const Clock::time_point killed = Clock::now();
    PV_TRY(RetryWhileUnavailable(std::chrono::milliseconds(50),
                                 [&] { return bench->Audit().status(); }));
    findings_.AddLimit("failover: leases from SIGKILL until every session is found whole",
                       SecondsSince(killed) / lease, 2);
    return absl::OkStatus();
  }

 private:
  CrowdOptions OtherPlayers(size_t sessions, uint32_t session_actions) const {
    return {.seed = options_.seed,
            .sessions = sessions,
            .first_player = kOtherPlayers,
            .session_actions = session_actions};
  }

  // Plays the bench's crowd to the packing's number of actions, or for a fixed time if it has none.
  absl::Status Rate(const std::string& name, Bench& bench, const Packing& packing,
                    const Reference& reference, std::optional<double> least_ratio = {}) {
    const Pace pace = packing.actions == kEndless ? Pace{sizes_.seconds} : Pace{};
    PV_ASSIGN(const Throughput measured, bench.Play(packing, pace));
    findings_.AddRate(name, measured, reference, least_ratio);
    return absl::OkStatus();
  }

  void AddDatabaseCosts(const std::string& name, const Throughput& measured) {
    findings_.AddFigure(name + ": PostgreSQL's µs per event",
                        1e6 * measured.database_seconds / measured.events, 2);
    findings_.AddFigure(name + ": bytes of its write-ahead log per event",
                        measured.log_bytes / measured.events, 1);
  }

  const SpeedOptions& options_;
  const Sizes& sizes_;
  Findings& findings_;
  Reference redis_;
  Reference baseline_;
  Reference empty_;
  // Of Decide, while nothing but ingest goes on.
  double steady_p99_ms_ = NAN;
  double baseline_disk_bytes_ = 0;
  // Of resident memory.
  double baseline_growth_bytes_ = 0;
};

struct Workload {
  const char* name;
  absl::Status (Workloads::*run)();
  absl::Status (Workloads::*reference)() = nullptr;
};

constexpr Workload kWorkloads[] = {
    {"interleaved", &Workloads::Interleaved, &Workloads::Redis},
    {"deep", &Workloads::Deep, &Workloads::Redis},
    {"runs", &Workloads::Runs, &Workloads::Redis},
    {"short", &Workloads::Short, &Workloads::Redis},
    {"secure", &Workloads::Secure},
    {"single", &Workloads::Single, &Workloads::Empty},
    {"loop", &Workloads::Loop, &Workloads::Empty},
    {"export", &Workloads::Export},
    {"json", &Workloads::Json, &Workloads::Redis},
    {"decide", &Workloads::Decide},
    {"rank", &Workloads::Rank},
    {"sessions", &Workloads::Sessions, &Workloads::Baseline},
    {"database", &Workloads::Database, &Workloads::Baseline},
    {"restart", &Workloads::Restart},
    {"types", &Workloads::Types, &Workloads::Baseline},
    {"connections", &Workloads::Connections, &Workloads::Baseline},
    {"cold", &Workloads::Cold, &Workloads::Decide},
    {"slow-sync", &Workloads::SlowSync, &Workloads::Baseline},
    {"postgres", &Workloads::Postgres},
    {"online", &Workloads::Online},
    {"forwarding", &Workloads::Forwarding},
    {"failover", &Workloads::Failover},
};

// Child processes, their directories and the parsers of replies report failure by throwing.
absl::Status RunWorkload(Workloads& workloads, const Workload& workload) {
  try {
    if (workload.reference != nullptr) PV_TRY((workloads.*workload.reference)());
    return (workloads.*workload.run)();
  } catch (const std::exception& error) {
    return absl::UnknownError(error.what());
  }
}

}  // namespace

std::vector<std::string> WorkloadNames() {
  std::vector<std::string> names;
  for (const Workload& workload : kWorkloads) names.emplace_back(workload.name);
  return names;
}

absl::StatusOr<lab::Report> RunSpeed(const SpeedOptions& options) {
  Findings findings;
  Workloads workloads(options, findings);
  for (const Workload& workload : kWorkloads) {
    if (!options.only.empty() && std::ranges::count(options.only, workload.name) == 0) continue;
    if (const absl::Status status = RunWorkload(workloads, workload); !status.ok()) {
      return absl::Status(status.code(), StrCat(workload.name, ": ", status.message()));
    }
  }
  const Sizes& sizes = options.sizes;
  lab::Report report = {
      .experiment = "speed",
      .seed = options.seed,
      .trials = 1,
      .tables = {findings.rates, findings.decisions, findings.figures},
      .notes = {StrCat(sizes.sessions, " live sessions of ", sizes.session_actions,
                       " actions, of which ", sizes.warm_up_actions,
                       " are warm-up. Timed workloads last ", sizes.seconds, " s."),
                StrCat("The client and the server share ", std::thread::hardware_concurrency(),
                       " cores.")},
      .targets = findings.targets};
  std::erase_if(report.tables, [](const lab::Table& table) { return table.rows.empty(); });
  if (sizes != Sizes()) {
    report.notes.emplace_back(
        "This is a quick run, at smaller sizes than the targets are set for.");
  }
  return report;
}

}  // namespace playvane::speed
