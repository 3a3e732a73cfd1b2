// API keys, as operators make, list, revoke and present them.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/console/console.h"

namespace playvane {

// The key in a file, without the white space around it. An error names neither the path, which
// may be a key typed by mistake, nor the contents.
absl::StatusOr<std::string> ReadClientKey(const std::string& path);

struct NewKeyOptions {
  std::string name;
  // "game", "read-only" or "admin".
  std::string role;
  // Empty means every game.
  std::vector<std::string> games;
  // A new file for the secret, which only its owner can read. Empty is standard output.
  std::string out;
};

// Writes the secret alone, so that a script can take it, and tells `notes` the key's id.
absl::Status RunCreateKey(const ConsoleOptions& options, const NewKeyOptions& key,
                          std::ostream& notes);
absl::Status PrintKeys(const ConsoleOptions& options, std::ostream& out);
absl::Status RunRevokeKey(const ConsoleOptions& options, const std::string& id, std::ostream& out);

}  // namespace playvane
