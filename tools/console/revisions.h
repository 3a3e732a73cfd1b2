// `playvane game put`, `rollback` and `revisions`.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

#include "absl/status/status.h"
#include "tools/console/console.h"

namespace playvane {

struct EditOptions {
  bool dry_run = false;
  std::optional<uint32_t> expected_revision;
  // What a rollback goes back to. Zero keeps what the game has.
  uint32_t revision = 0;
  uint32_t profile_version = 0;
};

// Each prints what changed, or would.
absl::Status RunPutGame(const Endpoint& server, const std::string& path, const EditOptions& edit,
                        std::ostream& out);
absl::Status RunRollBack(const ConsoleOptions& options, const EditOptions& edit, std::ostream& out);

// A `limit` of zero prints all.
absl::Status PrintRevisions(const ConsoleOptions& options, int64_t limit, std::ostream& out);

}  // namespace playvane
