#include "tools/speed/measured_server.h"

#include <csignal>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "google/protobuf/text_format.h"
#include "grpcpp/channel.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/support/sync_stream.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane::speed {
namespace {

using google::protobuf::Message;

// Long enough to erase the player of `lab age` who has the most events.
constexpr std::chrono::seconds kCallTimeout(120);

const google::protobuf::MethodDescriptor& MethodNamed(const std::string& name) {
  const auto* method = v1::IngestRequest::descriptor()->file()->service(0)->FindMethodByName(name);
  if (!method)
    method = v1::PutGameRequest::descriptor()->file()->service(0)->FindMethodByName(name);
  PV_CHECK(method != nullptr);
  return *method;
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

std::vector<std::string> WithDatabase(std::vector<std::string> flags, const std::string& url) {
  if (!url.empty()) flags.insert(flags.end(), {"--db", url});
  return flags;
}

}  // namespace

void MergeText(const std::string& text, Message& message) {
  const bool parsed = google::protobuf::TextFormat::MergeFromString(text, &message);
  PV_CHECK(parsed);
}

std::unique_ptr<Message> NewRequest(const std::string& method, const std::string& text) {
  std::unique_ptr<Message> request = NewMessage(MethodNamed(method).input_type());
  MergeText(text, *request);
  return request;
}

MeasuredServer::MeasuredServer(const std::string& program, const std::string& directory,
                               std::vector<std::string> flags, const std::string& postgres_url,
                               Credentials credentials)
    : ChildServer(program, WithDatabase(std::move(flags), postgres_url), directory),
      postgres_url_(postgres_url),
      credentials_(std::move(credentials)) {}

absl::StatusOr<TimedReply> MeasuredServer::Call(const std::string& method, const Message& request) {
  const google::protobuf::MethodDescriptor& rpc = MethodNamed(method);
  const std::string path = absl::StrCat("/", rpc.service()->full_name(), "/", method);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
  context.set_initial_metadata_corked(true);
  if (!credentials_.key.empty()) context.AddMetadata("authorization", "Bearer " + credentials_.key);
  if (!channel_) {
    channel_ = GrpcChannel(grpc_address(), credentials_);
    channel_->WaitForConnected(context.deadline());
  }
  const grpc::Slice bytes(request.SerializeAsString());
  grpc::ByteBuffer body;

  // On the wire a unary call is a stream of one message each way, so this serves for every RPC.
  const Clock::time_point start = Clock::now();
  const std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream(
      grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
          channel_.get(), {path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING}, &context));
  stream->WriteLast(grpc::ByteBuffer(&bytes, 1), {});
  const bool replied = stream->Read(&body);
  TimedReply reply{.seconds = SecondsSince(start)};

  if (replied && rpc.server_streaming()) context.TryCancel();
  grpc::Status status = stream->Finish();
  reply.message = NewMessage(rpc.output_type());
  if (replied || status.ok()) {
    status = grpc::SerializationTraits<Message>::Deserialize(&body, reply.message.get());
  }
  if (status.ok()) return reply;
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                      absl::StrCat(method, " failed: ", status.error_message()));
}

absl::Status MeasuredServer::Shutdown() {
  channel_.reset();
  const ProcessResult result = Stop(SIGTERM);
  if (result.exit_code == 0) return absl::OkStatus();
  return absl::InternalError("the server did not stop cleanly: " + result.err);
}

}  // namespace playvane::speed
