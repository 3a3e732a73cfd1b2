#pragma once

#include "absl/status/status.h"
#include "client/logs/action_log.h"

namespace playvane {

// Sorts each player's actions, which come in the file's order: by the order column, or else by
// time, or else not at all. Where those values start again in each session, sessions are kept whole
// and follow their first dates, or else the file. A file whose newest rows come first is read from
// its end. A row that repeats another's order and contents is dropped. InvalidArgument if two
// different rows of a session have the same order and no dates decide, or if the order goes against
// the dates.
absl::Status OrderActions(ActionLog& log, const LogOptions& options);

// Sets LoggedAction::starts_scene, once the actions are in order.
void MarkScenes(ActionLog& log);

}  // namespace playvane
