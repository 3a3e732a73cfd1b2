#pragma once

#include "server/api/method.h"

namespace playvane {

// As Engine::Ingest.
using IngestHandler = std::function<void(std::string request, Reply<std::string> reply,
                                         std::function<void()> applied)>;

// Answers each PlayRequest with one PlayResponse. A request that fails gets a PlayError, and does
// not end the stream. `decide` is the handler of the unary call.
StreamHandler PlayHandler(IngestHandler ingest, UnaryHandler decide);

// The same, where a request for a game that the key does not reach is one that fails.
ScopedStreamHandler ScopedPlayHandler(IngestHandler ingest, UnaryHandler decide);

}  // namespace playvane
