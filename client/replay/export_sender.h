#pragma once

#include <span>

#include "absl/status/status.h"
#include "client/replay/exported_event.h"
#include "client/replay/ops_caller.h"
#include "client/replay/replay.h"

namespace playvane {

// Sends events in the order given, and fills in the result's `sent` and `sessions`. They keep their
// sequence numbers, which the SDK would not allow, so one pull can carry on the sessions of the
// last. FailedPrecondition if the server lacks a session's earlier events.
absl::Status SendExport(std::span<const ExportedEvent> events, const ReplayOptions& options,
                        OpsCaller& ops, ReplayResult& result);

}  // namespace playvane
