#pragma once

#include "server/api/method.h"
#include "server/api/play.h"
#include "server/cluster/cluster.h"

namespace playvane {

// Answers a StepRequest through `ingest`, which may acknowledge single entries with an `error`, and
// through the unary handlers in `methods`, which it copies. `cluster` is null without one. It is
// offered a call that answers other servers' questions.
UnaryHandler StepHandler(const Engine& engine, Cluster* cluster, IngestHandler ingest,
                         const MethodTable& methods);

}  // namespace playvane
