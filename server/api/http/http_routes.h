#pragma once

#include <functional>
#include <string>

#include "server/api/http/cors.h"
#include "server/api/http/http_message.h"
#include "server/api/method.h"

namespace playvane {

// Who may call, beyond what each method says.
struct RouteAccess {
  const Keyring* keyring = nullptr;
  // Answers /metrics for a key that reaches only some games.
  std::function<std::string(const Grant&)> scoped_metrics;
  CorsPolicy cors;
};

// Everything on the HTTP port: each method by the Connect protocol, the dashboard's files,
// /healthz, /readyz, which asks `ready`, and /metrics, which asks `metrics`. Until there are keys,
// refuses requests that a foreign web page made a browser send. `methods` must outlive the handler.
HttpHandler HttpRoutes(const MethodTable& methods, std::function<bool()> ready,
                       std::function<std::string()> metrics, RouteAccess access = {});

}  // namespace playvane
