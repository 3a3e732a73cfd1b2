#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "server/api/method.h"

namespace playvane {

// Wraps `call`, which takes a Request and a Reply<Response>, in parsing and serialization. A
// Response that is a string is serialized already.
template <typename Request, typename Response, typename Call>
UnaryHandler Typed(Call call) {
  return [call](const std::string& bytes, Reply<std::string> reply) {
    Request request;
    if (!request.ParseFromString(bytes)) {
      reply(absl::InvalidArgumentError("the request is not a valid " + request.GetTypeName()));
      return;
    }
    call(std::move(request), [reply = std::move(reply)](const absl::StatusOr<Response>& response) {
      if constexpr (std::is_same_v<Response, std::string>) {
        reply(response);
      } else if (response.ok()) {
        reply(response->SerializeAsString());
      } else {
        reply(response.status());
      }
    });
  };
}

}  // namespace playvane
