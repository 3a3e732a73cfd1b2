#pragma once

#include <chrono>
#include <string>

namespace playvane::speed {

// Registers an SQLite VFS that is the default one with `delay` added to every sync, as on a network
// volume, and returns its name. Call it before any database is opened.
std::string RegisterSlowSyncVfs(std::chrono::milliseconds delay);

}  // namespace playvane::speed
