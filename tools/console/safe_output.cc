#include "tools/console/safe_output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"

namespace playvane {

SafeOutput::~SafeOutput() {
  if (!partial_.empty()) unlink(partial_.c_str());
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
}

absl::Status SafeOutput::Open(const std::string& path, Readers readers) {
  path_ = path;
  if (path.empty()) {
    file_ = stdout;
    return absl::OkStatus();
  }
  // The rename would replace a device, a pipe or a link, and not write to it.
  std::error_code unknown;
  const std::filesystem::file_status present = std::filesystem::symlink_status(path, unknown);
  if (std::filesystem::exists(present) && !std::filesystem::is_regular_file(present)) {
    return absl::InvalidArgumentError(Printable(path) + " is not a regular file");
  }
  const std::string partial = path + ".partial";
  const mode_t mode = readers == Readers::kOwnerOnly ? 0600 : 0666;
  const int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
  if (descriptor < 0) return Failure();
  file_ = fdopen(descriptor, "w");
  if (file_ == nullptr) return Failure();
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return Failure();
    return absl::AbortedError("another export is writing " + Printable(path));
  }
  partial_ = partial;
  // One that a killed run left behind keeps its old mode.
  if (readers == Readers::kOwnerOnly && fchmod(descriptor, mode) != 0) return Failure();
  return ftruncate(descriptor, 0) == 0 ? absl::OkStatus() : Failure();
}

absl::Status SafeOutput::WriteLine(std::string_view line) {
  return Write(std::string(line) + '\n');
}

absl::Status SafeOutput::Write(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file_) == text.size() ? absl::OkStatus()
                                                                        : Failure();
}

absl::Status SafeOutput::Commit() {
  // EINVAL is a pipe or a terminal, which has nothing to sync.
  if (std::fflush(file_) != 0 || (fsync(fileno(file_)) != 0 && errno != EINVAL)) return Failure();
  if (path_.empty()) return absl::OkStatus();
  if (std::rename(partial_.c_str(), path_.c_str()) != 0) return Failure();
  partial_.clear();
  const std::filesystem::path parent = std::filesystem::path(path_).remove_filename() / ".";
  const int directory = open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return Failure();
  absl::Status status = fsync(directory) == 0 ? absl::OkStatus() : Failure();
  close(directory);
  return status;
}

absl::Status SafeOutput::CommitText(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  PV_TRY(WriteLine(text));
  return Commit();
}

absl::Status SafeOutput::Failure() const {
  const std::string cause = std::system_category().message(errno);
  return absl::DataLossError(absl::StrCat(
      "cannot write ", path_.empty() ? "standard output" : Printable(path_), ": ", cause));
}

}  // namespace playvane
