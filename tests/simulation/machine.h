// An engine and its store on a simulated disk, with a clock that the simulation sets.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/engine/engine.h"
#include "tests/simulation/commit_log.h"
#include "tests/simulation/simulated_disk.h"
#include "tests/simulation/watched_store.h"

namespace playvane {

inline constexpr int64_t kFirstDayMs = 1'900'000'000'000;
// The clock jumps by this much, which is enough to make every session idle. It is an hour over a
// real day, so that nothing is ever on the very edge of its retention.
inline constexpr int64_t kLongDayMs = int64_t{25} * 3'600'000;

// Reads whose answers are not judged, beyond their status.
enum class Question : uint8_t { kDecide, kGetPlayer, kListSessions, kGetSummary };
inline constexpr size_t kQuestions = 4;

struct MachineOptions {
  std::string database;  // The file's bytes at first.
  uint32_t partitions = 1;
  size_t journal_bytes = EngineOptions().journal_bytes;
  PlantedBug bug = PlantedBug::kNone;
  // If false, retention drops nothing, and sessions expire only in Engine::Sweep.
  bool acts_by_itself = true;
};

// Every call waits for its answer. Between Start and Stop, any thread may make one.
class Machine {
 public:
  Machine(uint64_t seed, MachineOptions options, Census& census);

  absl::Status Start();
  // Stops cleanly, unless the disk has crashed: then this reboots it.
  void Stop();
  bool running() const { return engine_ != nullptr; }
  // Waits until the engine has crashed, or takes writes.
  void AwaitRecovery();
  // Waits until all that has been applied is committed.
  absl::Status AwaitCommit();

  absl::StatusOr<v1::IngestResponse> Ingest(const v1::IngestRequest& request);
  absl::StatusOr<v1::PutGameResponse> Put(const v1::Game& game,
                                          const std::optional<v1::Profile>& profile = {});
  absl::StatusOr<v1::FitProfileResponse> Fit();
  absl::Status Delete(const std::string& player);
  absl::Status Readmit(const std::string& player);
  absl::Status Ask(Question question, const std::string& player);
  absl::StatusOr<v1::Retention> Retention();
  absl::StatusOr<v1::ExportPlayerResponse> ExportPlayer(const std::string& player);
  absl::StatusOr<v1::ExportResponse> ExportEvents(const std::string& cursor, bool resume_anyway);
  absl::StatusOr<Committed> Commits();
  // Stops the engine. All that it holds, as lines that do not depend on surrogates or batching.
  // An error if SQLite's integrity check finds one.
  absl::StatusOr<std::string> FinalState();

  void set_time_ms(int64_t time_ms) { time_ms_ = time_ms; }
  const MachineOptions& options() const { return options_; }
  SimulatedDisk& disk() { return disk_; }
  Engine& engine() { return *engine_; }

 private:
  absl::Status Write(Store& store, const Commit& commit);

  MachineOptions options_;
  Census& census_;
  SimulatedDisk disk_;
  std::atomic<int64_t> time_ms_ = kFirstDayMs;
  absl::Mutex mutex_;
  CommitLog log_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> interrupted_ ABSL_GUARDED_BY(mutex_);  // For the census.
  std::unique_ptr<WatchedStore> store_;
  std::unique_ptr<Engine> engine_;
};

// The file of a database that has no rows. Not thread-safe.
const std::string& EmptyDatabase(size_t format);

}  // namespace playvane
