// Why a call failed, in the command line's words.
#pragma once

#include <string>

#include "client/replay/endpoint.h"

namespace playvane {

// A message fit for a terminal. Where the server names a method or a field of its API, this names
// the command or the flag.
std::string RefusalText(const Endpoint& server, const sdk::Reply& reply);

}  // namespace playvane
