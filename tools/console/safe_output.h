#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace playvane {

// A file that appears whole or not at all, or else standard output.
class SafeOutput {
 public:
  SafeOutput() = default;
  SafeOutput(const SafeOutput&) = delete;
  SafeOutput& operator=(const SafeOutput&) = delete;
  // Without a Commit, the file at the path is left as it was.
  ~SafeOutput();

  enum class Readers { kByUmask, kOwnerOnly };

  // Writes to PATH.partial until Commit. An empty path is standard output. Fails if another process
  // has the same path open.
  absl::Status Open(const std::string& path, Readers readers = Readers::kByUmask);
  absl::Status Write(std::string_view text);
  // Adds a line break.
  absl::Status WriteLine(std::string_view line);
  // Returns once everything is on disk under the path, or has been handed to the pipe.
  absl::Status Commit();
  // Writes `text`, ending it with one line break, and commits.
  absl::Status CommitText(std::string_view text);

 private:
  absl::Status Failure() const;

  std::string path_;
  // Empty unless this object has one to remove.
  std::string partial_;
  std::FILE* file_ = nullptr;
};

}  // namespace playvane
