#include "tools/process/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace playvane {

ChildProcess::ChildProcess(const std::vector<std::string>& command) {
  // Other threads may hold the allocator's locks at the fork, so the child allocates nothing.
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  const std::string out = output_.Write("out", "");
  const std::string err = output_.Write("err", "");

  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::system_category(), "cannot fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(out.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  // An inherited socket would keep a port of this process open.
  closefrom(STDERR_FILENO + 1);
  execvp(argv[0], argv.data());
  _exit(127);
}

ChildProcess::~ChildProcess() {
  Signal(SIGKILL);
  Reap(0);
}

bool ChildProcess::Running() {
  Reap(WNOHANG);
  return !exit_code_;
}

std::string ChildProcess::err() const { return output_.Read("err"); }

void ChildProcess::Signal(int signal) {
  if (Running()) kill(pid_, signal);
}

ProcessResult ChildProcess::Wait() {
  Reap(0);
  return {exit_code_.value(), output_.Read("out"), err()};
}

void ChildProcess::Reap(int flags) {
  int status = 0;
  if (exit_code_ || TEMP_FAILURE_RETRY(waitpid(pid_, &status, flags)) != pid_) return;
  exit_code_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace playvane
