#include "server/api/http/cors.h"

#include <regex>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace playvane {

absl::StatusOr<CorsPolicy> CorsPolicy::For(const std::vector<std::string>& origins) {
  CorsPolicy policy;
  for (const std::string& given : origins) {
    const std::string lower = absl::AsciiStrToLower(absl::StripSuffix(given, "/"));
    if (!std::regex_match(
            lower, std::regex(R"([a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?)"))) {
      return absl::InvalidArgumentError(
          absl::StrCat("\"", given,
                       "\" is not an origin, such as https://play.example.com. List each one, with "
                       "no path or wildcard"));
    }
    // A browser leaves out the scheme's own port.
    absl::string_view origin = lower;
    if (absl::StartsWith(origin, "http://")) absl::ConsumeSuffix(&origin, ":80");
    if (absl::StartsWith(origin, "https://")) absl::ConsumeSuffix(&origin, ":443");
    policy.origins_.emplace(origin);
  }
  return policy;
}

bool CorsPolicy::Allows(const HttpRequest& request) const {
  return !origins_.empty() && absl::StartsWith(request.path, "/playvane.v1.GameService/") &&
         origins_.contains(std::string(request.Header("Origin")));
}

void ServeAcrossOrigins(HttpRequest request, const HttpResponder& respond,
                        const HttpHandler& next) {
  const HttpResponder shared = [respond, origin = std::string(request.Header("Origin"))](
                                   std::function<HttpResponse()> render) {
    respond([origin, render = std::move(render)] {
      HttpResponse response = render();
      response.headers.emplace_back("Access-Control-Allow-Origin", origin);
      response.headers.emplace_back("Vary", "Origin");
      return response;
    });
  };
  if (request.method != "OPTIONS") return next(std::move(request), shared);
  RespondWith(shared, {.content_type = "text/plain",
                       .headers = {{"Access-Control-Allow-Methods", "POST"},
                                   {"Access-Control-Allow-Headers",
                                    "Authorization, Content-Type, Connect-Protocol-Version, "
                                    "Connect-Timeout-Ms, X-User-Agent"},
                                   // The longest that Chromium keeps it.
                                   {"Access-Control-Max-Age", "7200"}}});
}

}  // namespace playvane
