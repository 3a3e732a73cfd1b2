#include "tests/harness/server_process.h"

#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

namespace playvane {
namespace {

// The value after `key` in the log's "serving grpc=… http=… db=…" line.
std::string LoggedValue(const std::string& log, const std::string& key) {
  const size_t start = log.find(key) + key.size();
  return log.substr(start, log.find(' ', start) - start);
}

}  // namespace

ServerProcess::ServerProcess(std::vector<std::string> flags) : flags_(std::move(flags)) { Start(); }

ProcessResult ServerProcess::Stop(int signal) {
  ChildProcess& process = process_.value();
  process.Signal(signal);
  return process.Wait();
}

void ServerProcess::Start() {
  std::vector<std::string> command = PlayvaneCommand(
      {"serve", "--db", database(), "--grpc", grpc_address_, "--http", http_address_});
  command.insert(command.end(), flags_.begin(), flags_.end());
  ChildProcess& process = process_.emplace(command);
  while (process.err().find(" db=") == std::string::npos) {
    if (!process.Running()) throw std::runtime_error("the server did not start: " + process.err());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  grpc_address_ = LoggedValue(process.err(), " grpc=");
  http_address_ = LoggedValue(process.err(), " http=");
}

}  // namespace playvane
