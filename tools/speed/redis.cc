#include "tools/speed/redis.h"

#include <algorithm>
#include <array>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/process/free_port.h"
#include "tools/speed/usage.h"

namespace playvane::speed {
namespace {

constexpr size_t kRedisPipeline = 256;

absl::Status RedisFailure(const std::string& program, const ProcessResult& result) {
  if (result.exit_code == 127) {
    return absl::FailedPreconditionError(
        program + " is not in PATH. Install the packages redis-server and redis-tools");
  }
  return absl::UnknownError(absl::StrCat(program, " failed: ", result.err, result.out));
}

}  // namespace

absl::StatusOr<Throughput> MeasureRedis(const std::string& directory, size_t sessions,
                                        size_t events) {
  const TempDir files(directory);
  const std::string port = absl::StrCat(FreePort());
  // Snapshots and rewrites of the log are off, which can only favour Redis.
  ChildProcess server({"redis-server", "--bind", "127.0.0.1", "--port", port, "--dir",
                       files.Path(""), "--logfile", "/dev/stderr", "--appendonly", "yes",
                       "--appendfsync", "always", "--save", "", "--auto-aof-rewrite-percentage",
                       "0"});
  while (!absl::StrContains(server.err(), "Ready to accept connections")) {
    if (!server.Running()) return RedisFailure("redis-server", server.Wait());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  // Whole rounds of every client's pipeline, as Redis would otherwise do work that is not counted.
  constexpr size_t kRound = kRedisClients * kRedisPipeline;
  events = (events + kRound - 1) / kRound * kRound;
  const auto start_benchmark = [&](std::vector<std::string> command) {
    command.insert(command.begin(),
                   {"redis-benchmark", "-h", "127.0.0.1", "-p", port, "--csv", "-c",
                    absl::StrCat(kRedisClients), "-P", absl::StrCat(kRedisPipeline), "-n",
                    absl::StrCat(events), "-r", absl::StrCat(sessions)});
    return ChildProcess(command);
  };
  const double before = ProcessorSeconds(server.pid());
  // redis-benchmark repeats one command, so two run at once. __rand_int__ becomes 12 digits, which
  // makes ids of 36 bytes.
  std::array benchmarks = {
      start_benchmark(
          {"XADD", "5e551011-0000-4000-8000-__rand_int__", "*", "type", "type-3", "ms", "520000"}),
      start_benchmark({"HINCRBY", "91a7e400-0000-4000-8000-__rand_int__", "type-3", "1"})};

  // An event needs both commands, so each figure is the slower one's.
  Throughput result = {.events = static_cast<double>(events)};
  for (ChildProcess& benchmark : benchmarks) {
    const ProcessResult report = benchmark.Wait();
    // Two lines of: test, rps, then the mean, least, p50, p95, p99 and greatest latency.
    const std::vector<std::string> fields =
        absl::StrSplit(report.out, absl::ByAnyChar("\",\n"), absl::SkipEmpty());
    if (report.exit_code != 0 || fields.size() != 16)
      return RedisFailure("redis-benchmark", report);
    const auto figure = [&](size_t column) { return std::stod(fields[8 + column]); };
    result.seconds = std::max(result.seconds, result.events / figure(1));
    result.latency.p50 = std::fmax(result.latency.p50, figure(4));
    result.latency.p99 = std::fmax(result.latency.p99, figure(6));
    result.latency.max = std::fmax(result.latency.max, figure(7));
  }
  result.server_seconds = ProcessorSeconds(server.pid()) - before;
  return result;
}

}  // namespace playvane::speed
