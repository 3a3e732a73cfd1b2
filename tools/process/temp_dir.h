#pragma once

#include <string>

namespace playvane {

// A new, empty directory, removed with its contents on destruction.
class TempDir {
 public:
  // Inside `parent`, or TMPDIR if that is empty. Throws if it cannot be created.
  explicit TempDir(const std::string& parent = "");
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  // The path of a file in the directory, which need not exist.
  std::string Path(const std::string& name) const;
  // Creates or replaces a file, and returns its path.
  std::string Write(const std::string& name, const std::string& contents) const;
  std::string Read(const std::string& name) const;

 private:
  std::string path_;
};

}  // namespace playvane
