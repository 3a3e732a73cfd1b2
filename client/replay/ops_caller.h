#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "client/replay/endpoint.h"
#include "client/sdk/transport.h"
#include "google/protobuf/message_lite.h"

namespace playvane {

// Makes blocking calls to a server's OpsService.
class OpsCaller {
 public:
  // `timeout` is for each call.
  OpsCaller(const Endpoint& server, std::chrono::milliseconds timeout);

  // `method` is like "GetGame". A failure has the call's code, and a message fit for a terminal.
  absl::Status Call(const std::string& method, const google::protobuf::MessageLite& request,
                    google::protobuf::MessageLite& response);

  // The two halves of Call, so that calls can overlap. `service` may also be "GameService".
  struct OpenCall {
    std::string method;
    std::future<sdk::Reply> reply;
  };
  OpenCall Start(const std::string& service, const std::string& method,
                 const google::protobuf::MessageLite& request);
  absl::Status Finish(OpenCall call, google::protobuf::MessageLite& response) const;

 private:
  const Endpoint server_;
  const std::chrono::milliseconds timeout_;
  const std::unique_ptr<sdk::Transport> transport_;
};

}  // namespace playvane
