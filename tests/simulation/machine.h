// An engine and its store on a simulated disk, with a clock that the simulation sets.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/engine/engine.h"
#include "tests/simulation/simulated_disk.h"
#include "tests/simulation/watched_store.h"

namespace playvane {

struct MachineOptions {
  std::string database;  // The file's bytes at first.
  uint32_t partitions = 1;
  size_t journal_bytes = EngineOptions().journal_bytes;
  PlantedBug bug = PlantedBug::kNone;
};

// Every call waits for its answer.
class Machine {
 public:
  Machine(uint64_t seed, MachineOptions options, Census& census);

  absl::Status Start();
  // Stops cleanly, unless the disk has crashed: then this reboots it.
  void Stop();
  bool running() const { return engine_ != nullptr; }
  // Waits until the engine has crashed, or takes writes and has none of its own left to make. The
  // order of writes then follows from the seed, and not from the timing of threads.
  void Settle();

  absl::StatusOr<v1::IngestResponse> Ingest(const v1::IngestRequest& request);
  absl::Status Put(const v1::Game& game);
  absl::Status Delete(const std::string& player);
  absl::StatusOr<v1::ExportPlayerResponse> Export(const std::string& player);
  // Stops the engine. All that it holds, as lines that do not depend on surrogates or batching.
  // An error if SQLite's integrity check finds one.
  absl::StatusOr<std::string> FinalState();

  void set_time_ms(int64_t time_ms) { time_ms_ = time_ms; }
  SimulatedDisk& disk() { return disk_; }
  Engine& engine() { return *engine_; }

 private:
  MachineOptions options_;
  Census& census_;
  SimulatedDisk disk_;
  std::atomic<int64_t> time_ms_ = 0;
  std::unique_ptr<WatchedStore> store_;
  std::unique_ptr<Engine> engine_;
};

// The file of a database in format 1 that has no rows.
std::string EmptyFormat1();

}  // namespace playvane
