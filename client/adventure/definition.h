#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/adventure/content.h"
#include "client/replay/endpoint.h"

namespace playvane::adventure {

// The adventure's id on a server. The study has its own, because its settings differ.
std::string GameId(bool study);

// Defines that game on the server, as its operator would.
absl::Status PutDefinition(const Content& content, bool study, const Endpoint& server);

}  // namespace playvane::adventure
