#include "tools/speed/bench.h"

#include <unistd.h>

#include <filesystem>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/cluster/peer_identity.h"
#include "tools/speed/usage.h"

namespace playvane::speed {

absl::Status RetryWhileUnavailable(std::chrono::milliseconds pause,
                                   const std::function<absl::Status()>& attempt) {
  for (const Clock::time_point start = Clock::now();; std::this_thread::sleep_for(pause)) {
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status) || Clock::now() - start > kTimeout) return status;
  }
}

Bench::Bench(const SpeedOptions& run, const BenchOptions& options, const Credentials& credentials)
    : run_(run),
      flags_(options.flags),
      postgres_(options.postgres_servers > 0 ? new ChildPostgres({}, run.directory) : nullptr),
      server_(run.program, run.directory, flags_,
              postgres_ ? postgres_->Url(postgres_->CreateDatabase()) : "", credentials),
      crowd_(options.crowd) {}

absl::StatusOr<std::unique_ptr<Bench>> Bench::Start(const SpeedOptions& run, BenchOptions options) {
  options.crowd.seed = run.seed;
  if (options.crowd.sessions == 0) options.crowd.sessions = run.sizes.sessions;
  const TempDir secrets(run.directory);
  Credentials credentials;
  if (options.secure) {
    PV_ASSIGN(const PeerIdentity identity, PeerIdentity::Make());
    credentials = {absl::BytesToHexString(identity.token), identity.certificate};
    options.flags.insert(options.flags.end(),
                         {"--tls-cert", secrets.Write("certificate", identity.certificate),
                          "--tls-key", secrets.Write("key", identity.key), "--admin-key-file",
                          secrets.Write("admin", credentials.key)});
  }
  std::unique_ptr<Bench> bench(new Bench(run, options, credentials));
  for (size_t i = 1; i < options.postgres_servers; ++i) PV_TRY(bench->AddServer());
  const auto game = NewRequest("PutGame", PutGameText(options.crowd.types));
  PV_TRY(bench->server_.Call("PutGame", *game).status());
  PV_TRY(bench->Fill(bench->crowd_, run.sizes.warm_up_actions));
  PV_TRY(bench->FitProfile());
  return bench;
}

absl::Status Bench::AddServer() {
  added_.emplace_back(run_.program, run_.directory, flags_, server_.postgres_url());
  const std::string shared = absl::StrCat(
      "SELECT (count(*) = ", added_.size() + 1,
      " AND max(n) - min(n) <= 1)::int FROM (SELECT count(*) AS n FROM leases GROUP BY owner) s");
  return RetryWhileUnavailable(std::chrono::milliseconds(50), [&] {
    return server_.QueryNumber(shared) == 1 ? absl::OkStatus()
                                            : absl::UnavailableError("partitions did not move");
  });
}

absl::Status Bench::FitProfile() {
  const auto request = NewRequest("FitProfile", absl::StrCat("game: '", kGameId, "'"));
  return server_.Call("FitProfile", *request).status();
}

absl::Status Bench::AwaitCheckpoint() {
  const auto request =
      NewRequest("ListSessions", absl::StrCat("game: '", kGameId, "' page_size: 1"));
  return RetryWhileUnavailable(std::chrono::milliseconds(50), [&] {
    PV_ASSIGN(const TimedReply reply, server_.Call("ListSessions", *request));
    return dynamic_cast<const v1::ListSessionsResponse&>(*reply.message).max_lag_ms() == 0
               ? absl::OkStatus()
               : absl::UnavailableError("the checkpoint did not end");
  });
}

absl::Status Bench::Fill(Crowd& crowd, uint64_t actions) {
  return Drive(server_, crowd.Play({.batch = 1'024, .run = 16, .actions = actions})).status();
}

absl::StatusOr<Throughput> Bench::Measure(const Traffic& traffic, const Pace& pace) {
  return Cost([&] { return Drive(server_, traffic, pace); });
}

absl::StatusOr<Throughput> Bench::Cost(const std::function<absl::StatusOr<Throughput>()>& drive) {
  const double log_before = LogBytes();
  const double database_before = DatabaseSeconds();
  const double server_before = ServerSeconds();
  const double client_before = ProcessorSeconds(getpid());
  PV_ASSIGN(Throughput result, drive());
  result.client_seconds = ProcessorSeconds(getpid()) - client_before;
  result.server_seconds = ServerSeconds() - server_before;
  result.database_seconds = DatabaseSeconds() - database_before;
  result.log_bytes = LogBytes() - log_before;
  return result;
}

absl::Status Bench::Restart() {
  PV_TRY(server_.Shutdown());
  server_.Start();
  return Fill(crowd_, run_.sizes.warm_up_actions + 1);
}

double Bench::DatabaseBytes() const { return std::filesystem::file_size(server_.database()); }

double Bench::DiskBytes() const {
  const std::string log = server_.database() + "-wal";
  return DatabaseBytes() + (std::filesystem::exists(log) ? std::filesystem::file_size(log) : 0);
}

double Bench::MemoryBytes() const { return ResidentBytes(server_.pid()); }

double Bench::ServerSeconds() const {
  double seconds = ProcessorSeconds(server_.pid());
  for (const ChildServer& added : added_) seconds += ProcessorSeconds(added.pid());
  return seconds;
}

double Bench::LogBytes() const {
  return postgres_ ? server_.QueryNumber("SELECT pg_current_wal_insert_lsn() - '0/0'") : NAN;
}

double Bench::DatabaseSeconds() const { return postgres_ ? FamilySeconds(postgres_->pid()) : NAN; }

}  // namespace playvane::speed
