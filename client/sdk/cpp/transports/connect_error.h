// Reads the JSON body of an error: https://connectrpc.com/docs/protocol#error-end-stream. Not part
// of the public API.
#pragma once

#include <optional>
#include <string_view>

#include "client/sdk/transport.h"

namespace playvane::sdk {

// Its code and its message, which is UTF-8 and may be empty. Nothing unless `json` is an object
// that names one of Connect's codes. Takes any bytes.
std::optional<Reply> ReadConnectError(std::string_view json);

}  // namespace playvane::sdk
