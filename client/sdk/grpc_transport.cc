// The only part of the SDK that uses gRPC. It uses a completion queue because gRPC 1.51's callback
// API stalls for tens of milliseconds on a call that follows a silence.
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include "client/sdk/address_list.h"
#include "client/sdk/bearer.h"
#include "client/sdk/client.h"
#include "client/sdk/failover.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {
namespace {

// Null if the CA file gives no roots, which gRPC would take as a wish for the system's.
std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const Access& access) {
  if (!access.uses_tls()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  if (!access.ca_file.empty()) {
    std::ostringstream roots;
    roots << std::ifstream(access.ca_file).rdbuf();
    options.pem_root_certs = roots.str();
    if (options.pem_root_certs.find("CERTIFICATE-----") == std::string::npos) return nullptr;
  }
  return grpc::SslCredentials(options);
}

// What the transports to all the addresses of a list share.
struct ChannelPlan {
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  // Whether there are other addresses, in which case this one must be ready when they fail.
  bool stands_by = false;
};

// Null if there are no credentials.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& server, const ChannelPlan& plan) {
  if (plan.credentials == nullptr) return nullptr;
  grpc::ChannelArguments arguments;
  // The client paces its own retries. gRPC's pause between connections would grow to two minutes,
  // and would be shared with other channels to this address.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // An http_proxy variable that is meant for downloads must not divert players' events.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (plan.stands_by) {
    // Replaces a connection that leads nowhere, which TCP would keep for a quarter of an hour. The
    // server allows a ping every 5 seconds.
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  }
  return grpc::CreateCustomChannel(server, plan.credentials, arguments);
}

class GrpcTransport final : public Transport {
 public:
  GrpcTransport(const std::string& server, const Access& access, ChannelPlan plan)
      : server_(server),
        plan_(std::move(plan)),
        ca_file_(access.ca_file),
        bearer_(access.key, access.uses_tls() || access.allow_key_in_clear || IsLoopback(server)),
        channel_(OpenChannel(server_, plan_)),
        thread_([this] { DeliverReplies(); }) {}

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
    if (channel_ == nullptr) {
      done({Code::kUnavailable, "cannot read a PEM certificate from the CA file " + ca_file_});
      return;
    }
    if (std::optional<Reply> refusal = bearer_.Refusal()) {
      done(*std::move(refusal));
      return;
    }
    // Between its attempts to connect, a channel fails calls without trying. In a rolling restart
    // this server may be back by now, and be the only one that is up.
    if (plan_.stands_by &&
        channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      channel_ = OpenChannel(server_, plan_);
    }
    auto call = std::make_unique<OpenCall>();
    call->done = bearer_.Redacting(std::move(done));
    if (const std::string header = bearer_.Header(); !header.empty()) {
      call->context.AddMetadata("authorization", header);
    }
    call->context.set_deadline(std::chrono::system_clock::now() + timeout);
    const grpc::Slice bytes(request);
    call->reader = grpc::GenericStub(channel_).PrepareUnaryCall(
        &call->context, std::string(method), grpc::ByteBuffer(&bytes, 1), &queue_);
    const std::lock_guard lock(mutex_);
    OpenCall* const tag = call.get();
    open_.emplace(tag, std::move(call));
    tag->reader->StartCall();
    tag->reader->Finish(&tag->response, &tag->status, tag);
  }

  void SetKey(const std::string& key) override { bearer_.set_key(key); }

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

  const std::string server_;
  const ChannelPlan plan_;
  const std::string ca_file_;
  Bearer bearer_;
  std::shared_ptr<grpc::Channel> channel_;
  grpc::CompletionQueue queue_;
  std::mutex mutex_;
  std::unordered_map<void*, std::unique_ptr<OpenCall>> open_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Transport> MakeGrpcTransport(const std::string& server, const Access& access) {
  const AddressList list = ParseAddressList(server, AddressForm::kHostAndPort);
  const ChannelPlan plan = {CredentialsOf(access), list.addresses.size() > 1};
  return MakeFailoverTransport(list, [&](const std::string& address) {
    return std::make_unique<GrpcTransport>(address, access, plan);
  });
}

// Defined here, so that a game with its own transport does not pull gRPC in.
Client::Client(const ClientOptions& options)
    : Client(options, MakeGrpcTransport(options.server, options.access)) {}

}  // namespace playvane::sdk
