#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/speed/crowd.h"
#include "tools/speed/measured_server.h"
#include "tools/speed/speed.h"

namespace playvane::speed {

// Repeats `attempt` for up to kTimeout, while it fails with Unavailable.
absl::Status RetryWhileUnavailable(std::chrono::milliseconds pause,
                                   const std::function<absl::Status()>& attempt);

struct BenchOptions {
  // Its seed is the run's, and so is its number of sessions unless one is given.
  CrowdOptions crowd;
  // For `playvane serve`.
  std::vector<std::string> flags;
  // Zero is one server on SQLite. Otherwise PostgreSQL has its default settings.
  size_t postgres_servers = 0;
  // Whether calls need a key and TLS.
  bool secure = false;
};

// A new database, the server that takes the calls, a crowd, and the steps of a workload.
class Bench {
 public:
  // Defines the game, plays the crowd's warm-up and fits a profile to it.
  static absl::StatusOr<std::unique_ptr<Bench>> Start(const SpeedOptions& run,
                                                      BenchOptions options = {});

  // Adds a server on PostgreSQL, and returns once the partitions are shared equally.
  absl::Status AddServer();
  absl::Status FitProfile();
  // Waits until the server has nothing left to write.
  absl::Status AwaitCheckpoint();
  // Plays until each of the crowd's places has had `actions`, in the cheapest packing.
  absl::Status Fill(Crowd& crowd, uint64_t actions);
  // Drives the traffic, and adds what it cost the client, all the servers and PostgreSQL.
  absl::StatusOr<Throughput> Measure(const Traffic& traffic, const Pace& pace = {});
  // The same for any work that `drive` does.
  absl::StatusOr<Throughput> Cost(const std::function<absl::StatusOr<Throughput>()>& drive);
  // The same with its own crowd.
  absl::StatusOr<Throughput> Play(const Packing& packing, const Pace& pace = {}) {
    return Measure(crowd_.Play(packing), pace);
  }
  // Fails if an acknowledged event of the crowd is missing. Each session counts as one event.
  absl::StatusOr<Throughput> Audit() { return Drive(server_, crowd_.Audit()); }
  // Restarts the server cleanly, and loads the crowd again, which must have only warmed up.
  absl::Status Restart();

  // Of SQLite's file, and of that with its write-ahead log.
  double DatabaseBytes() const;
  double DiskBytes() const;
  // The server's resident memory now, and when it had just started.
  double MemoryBytes() const;
  double idle_bytes() const { return idle_bytes_; }

  Crowd& crowd() { return crowd_; }
  MeasuredServer& server() { return server_; }
  ChildServer& added_server(size_t index) { return added_.at(index); }

 private:
  Bench(const SpeedOptions& run, const BenchOptions& options, const Credentials& credentials);

  double ServerSeconds() const;
  double LogBytes() const;
  double DatabaseSeconds() const;

  const SpeedOptions run_;
  const std::vector<std::string> flags_;
  const std::unique_ptr<ChildPostgres> postgres_;
  MeasuredServer server_;
  const double idle_bytes_ = MemoryBytes();
  std::deque<MeasuredServer> added_;
  Crowd crowd_;
};

}  // namespace playvane::speed
