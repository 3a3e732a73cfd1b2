#pragma once

#include <functional>
#include <string>

#include "server/api/http_message.h"
#include "server/api/method.h"

namespace playvane {

// Everything on the HTTP port: each method by the Connect protocol, /healthz, /readyz, which
// asks `ready`, and /metrics, which asks `metrics`. Refuses requests that a foreign web page made a
// browser send. `methods` must outlive the handler.
HttpHandler HttpRoutes(const MethodTable& methods, std::function<bool()> ready,
                       std::function<std::string()> metrics);

}  // namespace playvane
