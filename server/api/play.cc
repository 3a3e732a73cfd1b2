#include "server/api/play.h"

#include <cstdint>
#include <utility>

#include "google/protobuf/unknown_field_set.h"

namespace playvane {
namespace {

using ::google::protobuf::UnknownField;
using ::google::protobuf::UnknownFieldSet;

// A PlayRequest whose inner request is still serialized, which is how the engine wants an Ingest.
struct PlayEnvelope {
  uint64_t request_id = 0;
  v1::PlayRequest::RequestCase kind = v1::PlayRequest::REQUEST_NOT_SET;
  std::string request;
};

PlayEnvelope OpenEnvelope(const std::string& bytes) {
  PlayEnvelope envelope;
  UnknownFieldSet fields;
  if (!fields.ParseFromString(bytes)) return envelope;
  for (int i = 0; i < fields.field_count(); ++i) {
    const UnknownField& field = fields.field(i);
    const int number = field.number();
    if (number == v1::PlayRequest::kRequestIdFieldNumber &&
        field.type() == UnknownField::TYPE_VARINT) {
      envelope.request_id = field.varint();
    } else if ((number == v1::PlayRequest::kIngest || number == v1::PlayRequest::kDecide) &&
               field.type() == UnknownField::TYPE_LENGTH_DELIMITED) {
      // Protobuf's rule: the last member of a oneof wins, and repeats of one member merge.
      if (number != envelope.kind) envelope.request.clear();
      envelope.kind = static_cast<v1::PlayRequest::RequestCase>(number);
      envelope.request += field.length_delimited();
    }
  }
  return envelope;
}

std::string PlayFailure(uint64_t request_id, const absl::Status& status) {
  v1::PlayResponse response;
  response.set_request_id(request_id);
  response.mutable_error()->set_code(status.raw_code());
  response.mutable_error()->set_message(std::string(status.message()));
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

void AnswerPlay(Engine& engine, const UnaryHandler& decide, PlayEnvelope envelope,
                StreamReply reply, std::function<void()> applied) {
  const uint64_t id = envelope.request_id;
  switch (envelope.kind) {
    case v1::PlayRequest::kIngest:
      engine.Ingest(
          std::move(envelope.request),
          [id, reply = std::move(reply)](absl::StatusOr<std::string> result) {
            SendPlayResult(reply, id, v1::PlayResponse::kIngest, std::move(result));
          },
          std::move(applied));
      return;
    case v1::PlayRequest::kDecide:
      // The stream waits for the decision, which must not see events sent after it.
      decide(std::move(envelope.request),
             [id, reply = std::move(reply),
              applied = std::move(applied)](absl::StatusOr<std::string> result) {
               applied();
               SendPlayResult(reply, id, v1::PlayResponse::kDecide, std::move(result));
             });
      return;
    case v1::PlayRequest::REQUEST_NOT_SET:
      applied();
      SendPlayResult(
          reply, id, v1::PlayResponse::RESPONSE_NOT_SET,
          absl::InvalidArgumentError("expected a PlayRequest with one of ingest and decide set"));
      return;
  }
}

absl::Status CheckPlayGame(const Grant& grant, const PlayEnvelope& envelope) {
  static const GameField ingest(*v1::IngestRequest::descriptor());
  static const GameField decide(*v1::DecideRequest::descriptor());
  switch (envelope.kind) {
    case v1::PlayRequest::kIngest:
      return ingest.Check(grant, envelope.request);
    case v1::PlayRequest::kDecide:
      return decide.Check(grant, envelope.request);
    case v1::PlayRequest::REQUEST_NOT_SET:
      break;
  }
  return absl::OkStatus();
}

}  // namespace

StreamHandler PlayHandler(Engine& engine, UnaryHandler decide) {
  return [&engine, decide = std::move(decide)](const std::string& bytes, StreamReply reply,
                                               std::function<void()> applied) {
    AnswerPlay(engine, decide, OpenEnvelope(bytes), std::move(reply), std::move(applied));
  };
}

ScopedStreamHandler ScopedPlayHandler(Engine& engine, UnaryHandler decide) {
  return [&engine, decide = std::move(decide)](const std::string& bytes, StreamReply reply,
                                               std::function<void()> applied, const Grant& grant) {
    PlayEnvelope envelope = OpenEnvelope(bytes);
    if (const absl::Status status = CheckPlayGame(grant, envelope); !status.ok()) {
      applied();
      return reply(PlayFailure(envelope.request_id, status), status.code());
    }
    AnswerPlay(engine, decide, std::move(envelope), std::move(reply), std::move(applied));
  };
}

}  // namespace playvane
