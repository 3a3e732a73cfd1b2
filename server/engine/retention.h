// Drops what is past a game's retention. Manifests list each checkpoint's events and players in
// order of age, so a step takes one manifest, and nothing is ever searched for.
#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/engine/writer.h"
#include "storage/store.h"

namespace playvane {

// Takes a small step for each game that has something due. Returns whether any had. It must not run
// beside another deletion.
absl::StatusOr<bool> StepRetention(Store& store, Writer& writer, absl::Time now);

}  // namespace playvane
