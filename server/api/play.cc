#include "server/api/play.h"

#include <cstdint>
#include <utility>

#include "google/protobuf/unknown_field_set.h"
#include "server/api/oversized.h"
#include "server/api/play_envelope.h"
#include "server/engine/part_error.h"

namespace playvane {
namespace {

using ::google::protobuf::UnknownFieldSet;

std::string PlayFailure(uint64_t request_id, const absl::Status& status) {
  v1::PlayResponse response;
  response.set_request_id(request_id);
  *response.mutable_error() = PlayErrorOf(status);
  return response.SerializeAsString();
}

void SendPlayResult(const StreamReply& reply, uint64_t request_id,
                    v1::PlayResponse::ResponseCase kind, absl::StatusOr<std::string> result) {
  if (!result.ok()) return reply(PlayFailure(request_id, result.status()), result.status().code());
  UnknownFieldSet fields;
  fields.AddVarint(v1::PlayResponse::kRequestIdFieldNumber, request_id);
  *fields.AddLengthDelimited(kind) = *std::move(result);
  std::string bytes;
  fields.SerializeToString(&bytes);
  reply(std::move(bytes), absl::StatusCode::kOk);
}

void AnswerPlay(const PlayCalls& calls, PlayEnvelope envelope, StreamReply reply,
                std::function<void()> applied) {
  const uint64_t id = envelope.request_id;
  if (envelope.request.size() > limits::kRequestBytes) {
    applied();
    return SendPlayResult(reply, id, v1::PlayResponse::RESPONSE_NOT_SET, OversizedRequest());
  }
  // The stream waits for the answer, which must not see events sent after the question.
  const auto ask = [&](const UnaryHandler& question, v1::PlayResponse::ResponseCase kind) {
    question(std::move(envelope.request),
             [id, kind, reply = std::move(reply),
              applied = std::move(applied)](absl::StatusOr<std::string> result) {
               applied();
               SendPlayResult(reply, id, kind, std::move(result));
             });
  };
  switch (envelope.kind) {
    case v1::PlayRequest::kIngest:
      calls.ingest(
          std::move(envelope.request),
          [id, reply = std::move(reply)](absl::StatusOr<std::string> result) {
            SendPlayResult(reply, id, v1::PlayResponse::kIngest, std::move(result));
          },
          std::move(applied));
      return;
    case v1::PlayRequest::kDecide:
      return ask(calls.decide, v1::PlayResponse::kDecide);
    case v1::PlayRequest::kRank:
      return ask(calls.rank, v1::PlayResponse::kRank);
    case v1::PlayRequest::REQUEST_NOT_SET:
      applied();
      SendPlayResult(reply, id, v1::PlayResponse::RESPONSE_NOT_SET,
                     absl::InvalidArgumentError(
                         "expected a PlayRequest with one of ingest, decide and rank set"));
      return;
  }
}

absl::Status CheckPlayGame(const Grant& grant, const PlayEnvelope& envelope) {
  static const GameField ingest(*v1::IngestRequest::descriptor());
  static const GameField decide(*v1::DecideRequest::descriptor());
  static const GameField rank(*v1::RankRequest::descriptor());
  if (envelope.kind == v1::PlayRequest::REQUEST_NOT_SET) return absl::OkStatus();
  return (envelope.kind == v1::PlayRequest::kIngest   ? ingest
          : envelope.kind == v1::PlayRequest::kDecide ? decide
                                                      : rank)
      .Check(grant, envelope.request);
}

}  // namespace

StreamHandler PlayHandler(PlayCalls calls) {
  return [calls = std::move(calls)](const std::string& bytes, StreamReply reply,
                                    std::function<void()> applied) {
    AnswerPlay(calls, PlayEnvelope::Open(bytes), std::move(reply), std::move(applied));
  };
}

ScopedStreamHandler ScopedPlayHandler(PlayCalls calls) {
  return [calls = std::move(calls)](const std::string& bytes, StreamReply reply,
                                    std::function<void()> applied, const Grant& grant) {
    PlayEnvelope envelope = PlayEnvelope::Open(bytes);
    if (const absl::Status status = CheckPlayGame(grant, envelope); !status.ok()) {
      applied();
      return reply(PlayFailure(envelope.request_id, status), status.code());
    }
    AnswerPlay(calls, std::move(envelope), std::move(reply), std::move(applied));
  };
}

}  // namespace playvane
