#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/process/child_server.h"
#include "tools/speed/crowd.h"
#include "tools/speed/drive.h"
#include "tools/speed/speed.h"

namespace playvane::speed {

// One server with a new database, and the steps that workloads are made of.
class Bench {
 public:
  // `flags` are added to `playvane serve`.
  explicit Bench(const SpeedOptions& options, std::vector<std::string> flags = {});

  absl::Status PutGame(size_t types);
  absl::Status FitProfile();
  // Plays until each seat has had `actions`, in the cheapest packing.
  absl::Status Fill(Crowd& crowd, uint64_t actions);
  // Defines the game, plays the warm-up and fits a profile to it.
  absl::Status WarmUp(Crowd& crowd);

  // Drives the traffic, and adds the processor time of both sides.
  absl::StatusOr<Throughput> Measure(Link& link, Traffic& traffic, const Pace& pace = {});
  // The same on a new gRPC connection.
  absl::StatusOr<Throughput> Measure(Traffic& traffic, const Pace& pace = {});

  // Stops the server cleanly, which checkpoints everything.
  absl::Status Stop();
  // Stops it cleanly, starts it, and brings a crowd that has only warmed up back into memory.
  absl::Status Restart(Crowd& crowd);
  double DatabaseBytes() const;
  // The database and its write-ahead log.
  double DiskBytes() const;
  double MemoryBytes() const;
  ChildServer& server() { return server_; }

 private:
  absl::Status Call(const char* method, const std::string& request);

  const uint64_t warm_up_actions_;
  ChildServer server_;
};

}  // namespace playvane::speed
