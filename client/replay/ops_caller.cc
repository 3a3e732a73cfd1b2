#include "client/replay/ops_caller.h"

#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/replay/refusal_text.h"

namespace playvane {

OpsCaller::OpsCaller(const Endpoint& server, std::chrono::milliseconds timeout)
    : server_(server), timeout_(timeout), transport_(server.Connect()) {}

absl::Status OpsCaller::Call(const std::string& method,
                             const google::protobuf::MessageLite& request,
                             google::protobuf::MessageLite& response) {
  return Finish(Start("OpsService", method, request), response);
}

OpsCaller::OpenCall OpsCaller::Start(const std::string& service, const std::string& method,
                                     const google::protobuf::MessageLite& request) {
  OpenCall call{service, method, request.SerializeAsString()};
  call.reply = Send(call);
  return call;
}

std::future<sdk::Reply> OpsCaller::Send(const OpenCall& call) const {
  const auto done = std::make_shared<std::promise<sdk::Reply>>();
  std::future<sdk::Reply> reply = done->get_future();
  transport_->Call(absl::StrCat("/playvane.v1.", call.service, "/", call.method), call.request,
                   timeout_, [done](sdk::Reply result) { done->set_value(std::move(result)); });
  return reply;
}

sdk::Reply OpsCaller::Await(OpenCall& call) const {
  const auto give_up_at = std::chrono::steady_clock::now() + timeout_;
  sdk::Reply reply = call.reply.get();
  // A call that overlapped with others may have failed long ago, so its first repeat has no pause.
  for (std::chrono::milliseconds pause{};
       keeps_trying_ && reply.code != sdk::Code::kOk && reply.code != sdk::Code::kNotFound &&
       std::chrono::steady_clock::now() < give_up_at;
       pause = kRetryPause) {
    std::this_thread::sleep_for(pause);
    reply = Send(call).get();
  }
  return reply;
}

absl::Status OpsCaller::Finish(OpenCall call, google::protobuf::MessageLite& response) const {
  const sdk::Reply reply = Await(call);
  if (reply.code == sdk::Code::kOk) {
    if (response.ParseFromString(reply.body)) return absl::OkStatus();
    return absl::InternalError("the server's reply is malformed");
  }
  return {static_cast<absl::StatusCode>(reply.code), RefusalText(server_, reply)};
}

}  // namespace playvane
