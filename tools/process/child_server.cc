#include "tools/process/child_server.h"

#include <algorithm>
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

ChildServer::ChildServer(std::string program, std::vector<std::string> flags,
                         const std::string& parent)
    : directory_(parent), program_(std::move(program)), flags_(std::move(flags)) {
  Start();
}

ProcessResult ChildServer::Stop(int signal) {
  ChildProcess& process = process_.value();
  process.Signal(signal);
  return process.Wait();
}

void ChildServer::Start(const std::vector<std::string>& more_flags) {
  std::vector<std::string> command = {program_,      "serve",  "--grpc",
                                      grpc_address_, "--http", http_address_};
  if (std::ranges::count(flags_, "--db") == 0) command.insert(command.end(), {"--db", database()});
  command.insert(command.end(), flags_.begin(), flags_.end());
  command.insert(command.end(), more_flags.begin(), more_flags.end());
  ChildProcess& process = process_.emplace(command);
  while (process.err().find(" db=") == std::string::npos) {
    if (!process.Running()) throw std::runtime_error("the server did not start: " + process.err());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  grpc_address_ = LoggedValue(process.err(), " grpc=");
  http_address_ = LoggedValue(process.err(), " http=");
}

}  // namespace playvane
