#pragma once

#include "server/api/method.h"

namespace playvane {

// Answers each PlayRequest with one PlayResponse. A request that fails gets a PlayError, and does
// not end the stream. `decide` is the handler of the unary call.
StreamHandler PlayHandler(Engine& engine, UnaryHandler decide);

// The same, where a request for a game that the key does not reach is one that fails.
ScopedStreamHandler ScopedPlayHandler(Engine& engine, UnaryHandler decide);

}  // namespace playvane
