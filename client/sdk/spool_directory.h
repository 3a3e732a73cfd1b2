// Where the spool keeps its files. A game supplies its own where the system's will not do, as on a
// console with an API for saves.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace playvane::sdk {

// A directory that one client has to itself until this is destroyed. Only one thread at a time
// calls it. Each call blocks, and returns the cause of its failure, or nothing if it succeeded. A
// failure costs no event: the client reports it, and sends from memory.
class SpoolDirectory {
 public:
  virtual ~SpoolDirectory() = default;

  // Adds the names of its files to `names`, in any order. The spool's own are like "12.spool".
  virtual std::string List(std::vector<std::string>& names) = 0;
  // Adds a whole file to `bytes`.
  virtual std::string Read(const std::string& name, std::string& bytes) = 0;
  // Adds to a file, which must then survive a crash of the process. `name` is either that of the
  // last call or a new file's. A failure may leave part of `bytes` written.
  virtual std::string Append(const std::string& name, std::string_view bytes) = 0;
  // Makes a file survive a power cut.
  virtual std::string Sync(const std::string& name) = 0;
  // Succeeds too if there is no such file.
  virtual std::string Remove(const std::string& name) = 0;
};

// Makes the directory if it is missing, and keeps other clients out of it. After a failure it
// returns null, with the cause in `error`.
using OpenSpoolDirectory =
    std::function<std::unique_ptr<SpoolDirectory>(const std::string& path, std::string& error)>;

// The default, for POSIX and Windows. `path` is UTF-8. The lock ends with the process, and child
// processes do not inherit it.
std::unique_ptr<SpoolDirectory> OpenSystemDirectory(const std::string& path, std::string& error);

}  // namespace playvane::sdk
