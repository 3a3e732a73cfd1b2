#include "tools/speed/exporting.h"

#include <fstream>

#include "absl/strings/match.h"
#include "base/try.h"

namespace playvane::speed {

absl::StatusOr<Throughput> ExportEvents(const SpeedOptions& options, Bench& bench) {
  // An export has only what is checkpointed.
  PV_TRY(bench.server().Shutdown());
  bench.server().Start();
  const TempDir directory(options.directory);
  const std::string path = directory.Path("events.csv");
  PV_ASSIGN(Throughput measured, bench.Cost([&]() -> absl::StatusOr<Throughput> {
    const Clock::time_point start = Clock::now();
    const ProcessResult result = ChildProcess({options.program, "export", "events", "--server",
                                               bench.server().grpc_address(), "--out", path})
                                     .Wait();
    if (result.exit_code != 0) return absl::InternalError(result.err);
    return Throughput{.seconds = SecondsSince(start)};
  }));
  // The command's own is not known.
  measured.client_seconds = NAN;
  uint64_t actions = 0;
  std::ifstream file(path);
  std::string line;
  for (std::getline(file, line); std::getline(file, line); ++measured.events)
    actions += absl::StrContains(line, ",\"action\",") ? 1 : 0;
  if (actions != bench.crowd().actions()) return absl::DataLossError("the export lacks actions");
  return measured;
}

}  // namespace playvane::speed
