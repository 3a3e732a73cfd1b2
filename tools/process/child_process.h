#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tools/process/temp_dir.h"

namespace playvane {

struct ProcessResult {
  // As in a shell: 128 plus the signal's number if a signal ended it, 127 if it could not be run.
  int exit_code = 0;
  std::string out;
  std::string err;
};

// A running program whose output is captured. It does not outlive this object or the thread that
// started it.
class ChildProcess {
 public:
  // command[0] is a path, or a name to look up in PATH. No shell is involved. Throws if the
  // system has no room for a process.
  explicit ChildProcess(const std::vector<std::string>& command);
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  bool Running();
  // What it has written to standard error so far.
  std::string err() const;
  void Signal(int signal);
  // Blocks until it ends.
  ProcessResult Wait();

 private:
  void Reap(int flags);

  TempDir output_;
  pid_t pid_;
  std::optional<int> exit_code_;
};

}  // namespace playvane
