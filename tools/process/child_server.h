#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/process/child_process.h"
#include "tools/process/temp_dir.h"

namespace playvane {

// `playvane serve` as a child process, on free loopback ports, with a temporary database unless
// its flags have --db. Throws if it cannot start.
class ChildServer {
 public:
  // Returns once it is serving. `flags` are added to the command, and `parent` is as for TempDir.
  ChildServer(std::string program, std::vector<std::string> flags, const std::string& parent = "");

  // Sends the signal, such as SIGKILL or SIGTERM, and waits for the process to end.
  ProcessResult Stop(int signal);
  // Starts a stopped server again, on the same database and ports. `more_flags` are for this run.
  void Start(const std::vector<std::string>& more_flags = {});

  // For SIGSTOP and SIGCONT.
  void Signal(int signal) { process_->Signal(signal); }
  std::string log() const { return process_->err(); }

  pid_t pid() const { return process_->pid(); }
  // HOST:PORT.
  const std::string& grpc_address() const { return grpc_address_; }
  const std::string& http_address() const { return http_address_; }
  std::string database() const { return directory_.Path("playvane.db"); }

 private:
  TempDir directory_;
  std::string program_;
  std::vector<std::string> flags_;
  std::string grpc_address_ = "127.0.0.1:0";
  std::string http_address_ = "127.0.0.1:0";
  std::optional<ChildProcess> process_;
};

}  // namespace playvane
