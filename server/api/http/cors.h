// Lets browser builds of a game call GameService from the origins that the operator lists.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/http/http_message.h"

namespace playvane {

class CorsPolicy {
 public:
  // Allows nothing.
  CorsPolicy() = default;
  // InvalidArgument for what is not SCHEME://HOST[:PORT], as "*" and "null" are not.
  static absl::StatusOr<CorsPolicy> For(const std::vector<std::string>& origins);

  // Whether a listed page is calling GameService.
  bool Allows(const HttpRequest& request) const;

 private:
  // As browsers send them.
  std::set<std::string, std::less<>> origins_;
};

// For a request that is allowed: answers a preflight, and lets the page read what `next` answers to
// anything else.
void ServeAcrossOrigins(HttpRequest request, const HttpResponder& respond, const HttpHandler& next);

}  // namespace playvane
