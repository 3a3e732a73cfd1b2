#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "client/sdk/spool_directory.h"

namespace playvane::sdk {
namespace {

std::string SystemFailure(const char* call) {
  const int error = errno;
  return std::string(call) + ": " + std::generic_category().message(error);
}

// Makes a system call, again if a signal interrupts it.
template <typename Call>
auto Uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

class Descriptor {
 public:
  Descriptor() = default;
  // Opens `name` in `directory`. A file that it creates is for its owner only.
  Descriptor(int directory, const std::string& name, int flags)
      : value_(Uninterrupted([&] {
          return openat(directory, name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
        })) {}
  Descriptor(Descriptor&& other) noexcept : value_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Descriptor() {
    if (value_ >= 0) close(value_);
  }

  explicit operator bool() const { return value_ >= 0; }
  int get() const { return value_; }
  int Release() { return std::exchange(value_, -1); }

  std::string Sync() const {
#ifdef F_FULLFSYNC
    // On macOS, fsync leaves the data in the drive's cache. Some file systems have nothing better.
    if (Uninterrupted([&] { return fcntl(value_, F_FULLFSYNC); }) == 0) return {};
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return SystemFailure("F_FULLFSYNC");
#endif
    return Uninterrupted([&] { return fsync(value_); }) == 0 ? "" : SystemFailure("fsync");
  }

 private:
  int value_ = -1;
};

std::string SyncAt(int directory, const std::string& name) {
  const Descriptor file(directory, name, O_RDONLY);
  return file ? file.Sync() : SystemFailure("open");
}

// Files are named relative to the open directory, as a game may change its working directory.
class PosixDirectory final : public SpoolDirectory {
 public:
  explicit PosixDirectory(Descriptor directory) : directory_(std::move(directory)) {}

  std::string List(std::vector<std::string>& names) override {
    Descriptor copy(directory_.get(), ".", O_RDONLY | O_DIRECTORY);
    DIR* const entries = copy ? fdopendir(copy.get()) : nullptr;
    if (entries == nullptr) return SystemFailure("opendir");
    copy.Release();
    for (const dirent* entry = nullptr; errno = 0, (entry = readdir(entries)) != nullptr;) {
      struct stat status {};
      if (fstatat(directory_.get(), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode)) {
        names.emplace_back(entry->d_name);
      }
    }
    std::string error = errno == 0 ? "" : SystemFailure("readdir");
    closedir(entries);
    return error;
  }

  std::string Read(const std::string& name, std::string& bytes) override {
    const Descriptor file(directory_.get(), name, O_RDONLY);
    if (!file) return SystemFailure("open");
    std::array<char, 16'384> buffer{};
    for (;;) {
      const ssize_t count =
          Uninterrupted([&] { return read(file.get(), buffer.data(), buffer.size()); });
      if (count <= 0) return count == 0 ? "" : SystemFailure("read");
      bytes.append(buffer.data(), count);
    }
  }

  std::string Append(const std::string& name, std::string_view bytes) override {
    if (name != tail_name_) {
      Descriptor file(directory_.get(), name, O_WRONLY | O_CREAT | O_EXCL);
      if (!file) return SystemFailure("open");
      tail_ = std::move(file);
      tail_name_ = name;
      names_synced_ = false;
    }
    while (!bytes.empty()) {
      const ssize_t count =
          Uninterrupted([&] { return write(tail_.get(), bytes.data(), bytes.size()); });
      if (count < 0) return SystemFailure("write");
      bytes.remove_prefix(count);
    }
    return {};
  }

  std::string Sync(const std::string& name) override {
    std::string error = SyncAt(directory_.get(), name);
    if (error.empty() && !names_synced_) {
      error = directory_.Sync();
      names_synced_ = error.empty();
    }
    return error;
  }

  std::string Remove(const std::string& name) override {
    if (name == tail_name_) {
      tail_ = {};
      tail_name_.clear();
    }
    const bool gone = unlinkat(directory_.get(), name.c_str(), 0) == 0 || errno == ENOENT;
    return gone ? "" : SystemFailure("unlink");
  }

 private:
  const Descriptor directory_;
  // The file that was last appended to.
  Descriptor tail_;
  std::string tail_name_;
  bool names_synced_ = false;
};

// Makes `path`, for its owner only, and any missing parents.
std::string MakeDirectories(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string part = path.substr(0, end);
    if (struct stat status{}; stat(part.c_str(), &status) == 0) continue;
    const mode_t mode = end == std::string::npos ? S_IRWXU : S_IRWXU | S_IRWXG | S_IRWXO;
    if (mkdir(part.c_str(), mode) != 0 && errno != EEXIST) return SystemFailure("mkdir");
    if (std::string error = SyncAt(AT_FDCWD, part + "/.."); !error.empty()) return error;
  }
  return {};
}

}  // namespace

std::unique_ptr<SpoolDirectory> OpenSystemDirectory(const std::string& path, std::string& error) {
  error = MakeDirectories(path);
  if (!error.empty()) return nullptr;
  Descriptor directory(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  if (!directory) {
    error = SystemFailure("open");
  } else if (flock(directory.get(), LOCK_EX | LOCK_NB) != 0) {
    error = errno == EWOULDBLOCK ? "another client has it" : SystemFailure("flock");
  } else {
    return std::make_unique<PosixDirectory>(std::move(directory));
  }
  return nullptr;
}

}  // namespace playvane::sdk
