#pragma once

#include <functional>
#include <string>

#include "server/cluster/router.h"
#include "server/engine/engine.h"

namespace playvane {

inline constexpr const char* kIngestMethod = "Ingest";

enum class PartFailure {
  // Other parts may be stored all the same.
  kFailsTheCall,
  // Each of its entries is acknowledged with an `error`.
  kMarksItsEntries,
};

// As Engine::Ingest, for a request whose players may belong to several servers. Each gets its own
// entries, and the reply has their acknowledgements in the request's order. A part that
// fails does as `failure` says.
void RouteIngest(Router& router, Engine& engine, PartFailure failure, std::string request,
                 Reply<std::string> reply, std::function<void()> applied);

}  // namespace playvane
