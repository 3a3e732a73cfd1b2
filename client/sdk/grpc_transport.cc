// The only part of the SDK that uses gRPC. It uses a completion queue because gRPC 1.51's callback
// API stalls for tens of milliseconds on a call that follows a silence.
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include "client/sdk/client.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {
namespace {

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& server) {
  grpc::ChannelArguments arguments;
  // The client paces its own retries. gRPC's pause between connections would grow to two minutes,
  // and would be shared with other channels to this address.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // An http_proxy variable that is meant for downloads must not divert players' events.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(server, grpc::InsecureChannelCredentials(), arguments);
}

class GrpcTransport final : public Transport {
 public:
  explicit GrpcTransport(const std::string& server)
      : stub_(OpenChannel(server)), thread_([this] { DeliverReplies(); }) {}

  ~GrpcTransport() override {
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [tag, call] : open_) call->context.TryCancel();
    }
    queue_.Shutdown();
    thread_.join();
  }

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    auto call = std::make_unique<OpenCall>();
    call->done = std::move(done);
    call->context.set_deadline(std::chrono::system_clock::now() + timeout);
    const grpc::Slice bytes(request);
    call->reader = stub_.PrepareUnaryCall(&call->context, std::string(method),
                                          grpc::ByteBuffer(&bytes, 1), &queue_);
    const std::lock_guard lock(mutex_);
    OpenCall* const tag = call.get();
    open_.emplace(tag, std::move(call));
    tag->reader->StartCall();
    tag->reader->Finish(&tag->response, &tag->status, tag);
  }

 private:
  struct OpenCall {
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer response;
    grpc::Status status;
    std::function<void(Reply)> done;
  };

  static Reply ReplyOf(const OpenCall& call) {
    grpc::Slice bytes;
    const grpc::Status status =
        call.status.ok() ? call.response.DumpToSingleSlice(&bytes) : call.status;
    if (!status.ok()) return {static_cast<Code>(status.error_code()), status.error_message()};
    return {Code::kOk, std::string(bytes.begin(), bytes.end())};
  }

  void DeliverReplies() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
      std::unique_lock lock(mutex_);
      const std::unique_ptr<OpenCall> call = std::move(open_.extract(tag).mapped());
      lock.unlock();
      call->done(ReplyOf(*call));
    }
  }

  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
  std::mutex mutex_;
  std::unordered_map<void*, std::unique_ptr<OpenCall>> open_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Transport> MakeGrpcTransport(const std::string& server) {
  return std::make_unique<GrpcTransport>(server);
}

// Defined here, so that a game with its own transport does not pull gRPC in.
Client::Client(const ClientOptions& options) : Client(options, MakeGrpcTransport(options.server)) {}

}  // namespace playvane::sdk
