#pragma once

#include "server/api/method.h"

namespace playvane {

// As Engine::Ingest.
using IngestHandler = std::function<void(std::string request, Reply<std::string> reply,
                                         std::function<void()> applied)>;

// The handlers of the unary calls.
struct PlayCalls {
  IngestHandler ingest;
  UnaryHandler decide;
  UnaryHandler rank;
};

// Answers each PlayRequest with one PlayResponse. A request that fails gets a PlayError, and does
// not end the stream.
StreamHandler PlayHandler(PlayCalls calls);

// The same, where a request for a game that the key does not reach is one that fails.
ScopedStreamHandler ScopedPlayHandler(PlayCalls calls);

}  // namespace playvane
