#include "tools/process/temp_dir.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace playvane {

TempDir::TempDir(const std::string& parent)
    : path_((parent.empty() ? std::filesystem::temp_directory_path()
                            : std::filesystem::path(parent)) /
            "playvane-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::system_category(), "cannot create " + path_);
  }
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::Path(const std::string& name) const { return path_ + "/" + name; }

std::string TempDir::Write(const std::string& name, const std::string& contents) const {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(Path(name), std::ios::binary);
  file << contents;
  file.close();
  return Path(name);
}

std::string TempDir::Read(const std::string& name) const {
  std::ostringstream contents;
  contents << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace playvane
