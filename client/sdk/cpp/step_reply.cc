#include "client/sdk/cpp/step_reply.h"

#include <utility>

#include "client/sdk/cpp/protobuf.h"

namespace playvane::sdk {
namespace {

Reply MalformedReply() { return {Code::kUnknown, std::string(kMalformedReply)}; }

void EnsureMessage(Reply& failure) {
  if (!failure.body.empty()) return;
  failure.body =
      "the call failed with status code " + std::to_string(static_cast<int>(failure.code));
}

StepResult DecodePartError(ProtoReader in) {
  StepResult result;
  while (in.Next()) {
    in.Field(field::PlayError::kCode, result.reply.code, Code::kUnauthenticated);
    in.Field(field::PlayError::kMessage, result.reply.body);
    in.Field(field::PlayError::kRetry, result.retry);
  }
  if (result.reply.code == Code::kOk) return {MalformedReply(), true};
  EnsureMessage(result.reply);
  return result;
}

}  // namespace

StepReply::StepReply(Reply reply) : reply_(std::move(reply)) {
  if (reply_.code != Code::kOk) {
    EnsureMessage(reply_);
    return;
  }
  bool ok = true;
  for (ProtoReader in(reply_.body, ok); in.Next();) {
    for (uint32_t list = 1; list <= lists_.size(); ++list) {
      if (in.At(list)) lists_[list - 1].results.push_back(in.Bytes());
    }
  }
  if (ok) return;
  lists_ = {};
  reply_ = MalformedReply();
}

StepResult StepReply::Take(uint32_t list) {
  if (failure() != nullptr) return {reply_, true};
  List& from = lists_[list - 1];
  if (from.taken == from.results.size()) return {MalformedReply(), true};
  const std::string_view bytes = from.results[from.taken++];
  StepResult result = {{Code::kOk, std::string(bytes)}};
  bool ok = true;
  for (ProtoReader in(bytes, ok); in.Next();) {
    // Every kind of result has its error under this number.
    if (in.At(field::SessionAck::kError)) result = DecodePartError(in.Message());
  }
  if (!ok) return {MalformedReply(), true};
  return result;
}

}  // namespace playvane::sdk
