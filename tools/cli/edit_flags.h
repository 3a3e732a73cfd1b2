// What the commands that change a definition share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "CLI/App.hpp"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

struct EditFlags {
  // A file may have set either field already, and an absent flag leaves that as it is.
  template <typename Request>
  void AddTo(Request& request) const {
    if (dry_run) request.set_dry_run(true);
    if (expected_revision) request.set_expected_revision(*expected_revision);
  }

  bool dry_run = false;
  std::optional<uint32_t> expected_revision;
};

// --dry-run and --expect-revision. `flags` must outlive the parsing.
void AddEditFlags(CLI::App& command, EditFlags& flags);

// The changes, what the risky ones do, and the revision.
void PrintEdit(const std::string& game, const v1::PutGameResponse& result, bool dry_run,
               bool with_profile = false);

}  // namespace playvane
