#include "server/api/http/http_routes.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/api/auth/access.h"
#include "server/api/http/connect.h"
#include "server/api/listen_address.h"
#include "server/dashboard/files.h"

namespace playvane {
namespace {

// Any web page can make a browser call loopback: directly, which shows in Origin, or by pointing
// its own name at 127.0.0.1, which shows in Host. Keys make this check needless, since a browser
// never sends one unasked.
absl::Status CheckLocalCaller(const HttpRequest& request, bool is_listed) {
  const absl::string_view host = request.Header("Host");
  if (!host.empty() && !IsLoopbackAuthority(host)) {
    return absl::PermissionDeniedError("the Host header must name localhost or a loopback address");
  }
  absl::string_view origin = request.Header("Origin");
  if (origin.empty() || is_listed) return absl::OkStatus();
  const bool web =
      absl::ConsumePrefix(&origin, "http://") || absl::ConsumePrefix(&origin, "https://");
  if (!web || !IsLoopbackAuthority(origin)) {
    return absl::PermissionDeniedError(
        "the Origin header must name a page served from loopback, or for GameService one in "
        "--cors-origin");
  }
  return absl::OkStatus();
}

HttpHandler GetHandler(std::function<HttpResponse()> render) {
  return [render = std::move(render)](const HttpRequest& request, const HttpResponder& respond) {
    if (request.method == "GET" || request.method == "HEAD") {
      respond(render);
    } else {
      RespondWith(respond, WrongHttpMethod("GET, HEAD"));
    }
  };
}

HttpResponse PlainText(unsigned status, std::string text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

HttpHandler MetricsHandler(std::function<std::string()> metrics, RouteAccess access) {
  return [metrics = std::move(metrics), access = std::move(access)](HttpRequest request,
                                                                    const HttpResponder& respond) {
    absl::StatusOr<std::shared_ptr<const Grant>> grant = nullptr;
    if (access.keyring != nullptr) {
      grant = Authorize(*access.keyring, Access::kRead, request.Header("Authorization"));
    }
    if (!grant.ok()) return RespondWith(respond, ConnectError(grant.status()));
    GetHandler([metrics, access, key = *grant] {
      return HttpResponse{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                          .body = key && key->scoped() ? access.scoped_metrics(*key) : metrics()};
    })(std::move(request), respond);
  };
}

}  // namespace

HttpHandler HttpRoutes(const MethodTable& methods, std::function<bool()> ready,
                       std::function<std::string()> metrics, RouteAccess access) {
  const Keyring* keyring = access.keyring;
  const CorsPolicy cors = access.cors;
  std::map<std::string, HttpHandler, std::less<>> routes;
  for (const Method& method : methods) routes[method.Path()] = ConnectHandler(method);
  for (const DashboardFile& file : DashboardFiles()) {
    routes[file.path] = GetHandler([&file] {
      return HttpResponse{.content_type = file.content_type,
                          .body = std::string(file.body),
                          .headers = {{"Content-Security-Policy", kDashboardPolicy}}};
    });
  }
  routes["/healthz"] = GetHandler([] { return PlainText(200, "ok\n"); });
  routes["/metrics"] = MetricsHandler(std::move(metrics), std::move(access));
  routes["/readyz"] = GetHandler([ready = std::move(ready)] {
    return ready() ? PlainText(200, "ok\n")
                   : PlainText(503, "the database is refusing writes, or out of reach\n");
  });

  return [routes = std::move(routes), keyring, cors](HttpRequest request,
                                                     const HttpResponder& respond) {
    const bool is_listed = cors.Allows(request);
    if (keyring == nullptr || !keyring->enforcing()) {
      const absl::Status status = CheckLocalCaller(request, is_listed);
      if (!status.ok()) return RespondWith(respond, ConnectError(status));
    }
    const auto route = routes.find(request.path);
    if (route == routes.end()) {
      return RespondWith(respond,
                         NotACall(404, absl::StrCat("nothing is served at ", request.path)));
    }
    if (is_listed) return ServeAcrossOrigins(std::move(request), respond, route->second);
    route->second(std::move(request), respond);
  };
}

}  // namespace playvane
