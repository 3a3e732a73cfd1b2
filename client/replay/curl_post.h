#pragma once

#include "client/sdk/http_transport.h"

namespace playvane {

// An HTTP/1.1 client on a thread of its own, which keeps its connections open. It follows no
// redirect, and uses the environment's proxy only as a tunnel for TLS.
sdk::HttpPost MakeCurlPost();

}  // namespace playvane
