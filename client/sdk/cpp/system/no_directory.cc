// For a platform that is neither POSIX nor Windows.
#include "client/sdk/spool_directory.h"

namespace playvane::sdk {

std::unique_ptr<SpoolDirectory> OpenSystemDirectory(const std::string& /*path*/,
                                                    std::string& error) {
  error = "on this platform the game must supply the spool's files";
  return nullptr;
}

}  // namespace playvane::sdk
