// The only part of the SDK that uses gRPC. It uses a completion queue because gRPC 1.51's callback
// API stalls for tens of milliseconds on a call that follows a silence.
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include "client/sdk/client.h"
#include "client/sdk/cpp/hang_detector.h"
#include "client/sdk/cpp/mutex.h"
#include "client/sdk/cpp/transports/address_list.h"
#include "client/sdk/cpp/transports/bearer.h"
#include "client/sdk/cpp/transports/failover.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {
namespace {

// gRPC gives a proxy's status 413 as UNKNOWN, with this message. Should the wording change, batches
// still shrink, with pauses.
constexpr std::string_view kGrpcStatus413 = "Received http2 header with status: 413";

// A burst of calls can outlast several connections to a proxy that limits the requests on each.
constexpr int kMaxRepeats = 8;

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
  // The code that retries in gRPC 1.51 aborts the process on a reply with no grpc-status, such as a
  // proxy's empty status 200. GrpcTransport repeats the calls that gRPC would have.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Ends the calls that wait on a connection that leads nowhere, which TCP would keep for a quarter
  // of an hour. gRPC pings only while a call is open, and the server allows a ping every 5 seconds.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  return grpc::CreateCustomChannel(server, plan.credentials, arguments);
}

// Notices that a connection has gone silent from the calls that time out on it. Pings miss that
// when calls are short, or when a proxy answers them for a server that it has lost.
class SilenceWatch {
 public:
  using Time = HangDetector::Time;

  void NoteReply(Time now) {
    heard_at_ = now;
    silent_since_ = Time::max();
  }

  void NoteTimeout(Time started_at) {
    if (heard_at_ < started_at) silent_since_ = std::min(silent_since_, started_at);
  }

  bool IsSilent(Time now) const { return silent_since_ <= now - HangDetector::kHangTime; }

 private:
  Time heard_at_ = Time::min();
  Time silent_since_ = Time::max();
};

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
      const MutexLock lock(mutex_);
      closing_ = true;
      for (const auto& [tag, attempt] : open_) attempt->context.TryCancel();
    }
    queue_.Shutdown();
    thread_.join();
  }

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    if (plan_.credentials == nullptr) {
      done({Code::kUnavailable, "cannot read a PEM certificate from the CA file " + ca_file_});
      return;
    }
    if (std::optional<Reply> refusal = bearer_.Refusal()) {
      done(*std::move(refusal));
      return;
    }
    const grpc::Slice bytes(request);
    const MutexLock lock(mutex_);
    // Between its attempts to connect, a channel fails calls without trying. In a rolling restart
    // this server may be back by now, and be the only one that is up.
    if ((plan_.stands_by &&
         channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE) ||
        silence_->IsSilent(std::chrono::steady_clock::now())) {
      // Calls that are open keep the old connection until they end.
      channel_ = OpenChannel(server_, plan_);
      silence_ = std::make_shared<SilenceWatch>();
    }
    StartAttempt({.channel = channel_,
                  .silence = silence_,
                  .method = std::string(method),
                  .authorization = bearer_.Header(),
                  .request = grpc::ByteBuffer(&bytes, 1),
                  .deadline = std::chrono::system_clock::now() + timeout,
                  .done = bearer_.Redacting(std::move(done))});
  }

  void SetKey(const std::string& key) override { bearer_.set_key(key); }

 private:
  struct OpenCall {
    std::shared_ptr<grpc::Channel> channel;
    std::shared_ptr<SilenceWatch> silence;
    std::string method;
    std::string authorization;
    grpc::ByteBuffer request;
    std::chrono::system_clock::time_point deadline;
    std::function<void(Reply)> done;
    int repeats = 0;
  };

  struct Attempt {
    OpenCall call;
    HangDetector::Time started_at;
    // Whether the channel had a connection when it started.
    bool connected = false;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer response;
    grpc::Status status;
  };

  static bool IsConnected(grpc::Channel& channel) {
    return channel.GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
  }

  void StartAttempt(OpenCall call) PV_REQUIRES(mutex_) {
    auto owned = std::make_unique<Attempt>();
    Attempt& attempt = *owned;
    open_.emplace(&attempt, std::move(owned));
    attempt.started_at = std::chrono::steady_clock::now();
    attempt.connected = IsConnected(*call.channel);
    if (!call.authorization.empty())
      attempt.context.AddMetadata("authorization", call.authorization);
    attempt.context.set_deadline(call.deadline);
    attempt.reader = grpc::GenericStub(call.channel)
                         .PrepareUnaryCall(&attempt.context, call.method, call.request, &queue_);
    attempt.call = std::move(call);
    attempt.reader->StartCall();
    attempt.reader->Finish(&attempt.response, &attempt.status, &attempt);
  }

  // Whether it failed because its connection ended, as when a server closes an idle one or nginx
  // has served 1,000 requests on it. A new connection is then likely to work.
  static bool IsWorthRepeating(const Attempt& attempt) {
    if (attempt.status.error_code() != grpc::UNAVAILABLE) return false;
    const std::string message = attempt.status.error_message();
    // HTTP/2's two ways to say that a request was not read. Error code 7 is REFUSED_STREAM.
    if (message.starts_with("GOAWAY") || message.ends_with("RST_STREAM with error code 7")) {
      return true;
    }
    // This call may have been carried out. That is harmless for a game's, unlike for CreateKey.
    return attempt.call.method.starts_with("/playvane.v1.GameService/") && attempt.connected &&
           !IsConnected(*attempt.call.channel);
  }

  static Reply ReplyOf(const Attempt& attempt) {
    grpc::Slice bytes;
    if (attempt.status.ok()) {
      if (attempt.response.DumpToSingleSlice(&bytes).ok()) {
        return {Code::kOk, std::string(bytes.begin(), bytes.end())};
      }
      return {Code::kUnknown, "the reply has no message"};
    }
    std::string message = attempt.status.error_message();
    const Code code = message == kGrpcStatus413 ? Code::kInvalidArgument
                                                : static_cast<Code>(attempt.status.error_code());
    return {code, std::move(message)};
  }

  void DeliverReplies() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
      MutexLock lock(mutex_);
      const std::unique_ptr<Attempt> attempt = std::move(open_.extract(tag).mapped());
      OpenCall& call = attempt->call;
      if (!closing_ && IsWorthRepeating(*attempt) && ++call.repeats <= kMaxRepeats) {
        StartAttempt(std::move(call));
        continue;
      }
      if (attempt->status.error_code() != grpc::DEADLINE_EXCEEDED) {
        call.silence->NoteReply(std::chrono::steady_clock::now());
      } else if (attempt->connected) {
        // A connection that is only slow to open must be left to open.
        call.silence->NoteTimeout(attempt->started_at);
      }
      lock.Unlock();
      call.done(ReplyOf(*attempt));
    }
  }

  const std::string server_;
  const ChannelPlan plan_;
  const std::string ca_file_;
  Bearer bearer_;
  grpc::CompletionQueue queue_;
  // It also guards the SilenceWatch of every open call.
  Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ PV_GUARDED_BY(mutex_);
  std::shared_ptr<SilenceWatch> silence_ PV_GUARDED_BY(mutex_) = std::make_shared<SilenceWatch>();
  std::unordered_map<void*, std::unique_ptr<Attempt>> open_ PV_GUARDED_BY(mutex_);
  bool closing_ PV_GUARDED_BY(mutex_) = false;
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
