#include <vector>

#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "server/cluster/peer_identity.h"
#include "tools/speed/link.h"

namespace playvane::speed {
namespace {

class AsyncGrpcLink : public Link {
 public:
  AsyncGrpcLink(const std::string& address, size_t senders, size_t connections,
                const Credentials& credentials)
      : key_(credentials.key), calls_(senders) {
    for (size_t i = 0; i < connections; ++i) stubs_.emplace_back(GrpcChannel(address, credentials));
  }

  ~AsyncGrpcLink() override {
    for (Call& call : calls_) {
      if (call.context) call.context->TryCancel();
    }
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
    }
  }

  void Send(size_t sender, const char* method, const std::string& request) override {
    Call& call = calls_[sender];
    const grpc::Slice bytes(request);
    // The reader lives in the context's arena.
    call.reader.reset();
    call.context.emplace();
    if (!key_.empty()) call.context->AddMetadata("authorization", "Bearer " + key_);
    call.reader = stubs_[sender % stubs_.size()].PrepareUnaryCall(
        &*call.context, method, grpc::ByteBuffer(&bytes, 1), &queue_);
    call.reader->StartCall();
    call.reader->Finish(&call.reply, &call.status, &call);
  }

  std::optional<Answer> Receive(Clock::time_point until) override {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + (until - Clock::now())) !=
        grpc::CompletionQueue::GOT_EVENT) {
      return std::nullopt;
    }
    Call& call = *static_cast<Call*>(tag);
    const size_t sender = &call - calls_.data();
    const grpc::Status status =
        call.status.ok() ? call.reply.DumpToSingleSlice(&body_) : call.status;
    call.reply.Clear();
    if (!status.ok()) {
      return Answer{sender, absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                                         status.error_message())};
    }
    return Answer{sender,
                  std::string_view(reinterpret_cast<const char*>(body_.begin()), body_.size())};
  }

 private:
  struct Call {
    std::optional<grpc::ClientContext> context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };

  const std::string key_;
  grpc::CompletionQueue queue_;
  std::vector<grpc::GenericStub> stubs_;
  std::vector<Call> calls_;
  grpc::Slice body_;
};

}  // namespace

std::shared_ptr<grpc::Channel> GrpcChannel(const std::string& address,
                                           const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  // Channels to one address would otherwise share a connection.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  std::shared_ptr<grpc::ChannelCredentials> security = grpc::InsecureChannelCredentials();
  if (!credentials.certificate.empty()) {
    arguments.SetSslTargetNameOverride(kPeerName);
    security = grpc::SslCredentials({.pem_root_certs = credentials.certificate});
  }
  return grpc::CreateCustomChannel("ipv4:" + address, security, arguments);
}

std::unique_ptr<Link> GrpcLink(const std::string& address, size_t senders, size_t connections,
                               const Credentials& credentials) {
  return std::make_unique<AsyncGrpcLink>(address, senders, connections, credentials);
}

}  // namespace playvane::speed
