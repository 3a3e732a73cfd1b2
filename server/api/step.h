#pragma once

#include "server/api/method.h"
#include "server/api/play.h"

namespace playvane {

// Answers a StepRequest through `ingest`, which may acknowledge single entries with an `error`, and
// through the unary handlers in `methods`, which it copies.
UnaryHandler StepHandler(const Engine& engine, IngestHandler ingest, const MethodTable& methods);

}  // namespace playvane
