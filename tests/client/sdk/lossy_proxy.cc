#include "tests/client/sdk/lossy_proxy.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "client/sdk/transport.h"

namespace playvane {

// Serves one call at a time.
class LossyProxy::Impl {
 public:
  Impl(const std::string& server, std::function<bool(const v1::SessionEvents&)> loses)
      : real_(sdk::MakeGrpcTransport(server)), loses_(std::move(loses)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_);
    builder.RegisterAsyncGenericService(&service_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    thread_ = std::thread([this] {
      while (ServeOne()) {
      }
    });
  }

  ~Impl() {
    server_->Shutdown();
    thread_.join();
    queue_->Shutdown();
    Await();
  }

  int port() const { return port_; }

 private:
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_->Next(&tag, &ok) && ok;
  }

  bool ServeOne() {
    grpc::GenericServerContext context;
    grpc::GenericServerAsyncReaderWriter stream(&context);
    service_.RequestCall(&context, &stream, queue_.get(), queue_.get(), this);
    if (!Await()) return false;
    grpc::ByteBuffer buffer;
    grpc::Slice bytes;
    stream.Read(&buffer, this);
    if (!Await() || !buffer.DumpToSingleSlice(&bytes).ok()) return true;

    const std::string request(bytes.begin(), bytes.end());
    const sdk::Reply reply =
        context.method().ends_with("/Step") || context.method().ends_with("/Ingest")
            ? Ingest(context.method(), request)
            : Forward(context.method(), request);
    if (reply.code == sdk::Code::kOk) {
      const grpc::Slice body(reply.body);
      stream.WriteAndFinish(grpc::ByteBuffer(&body, 1), {}, grpc::Status::OK, this);
    } else {
      stream.Finish({static_cast<grpc::StatusCode>(reply.code), reply.body}, this);
    }
    Await();
    return true;
  }

  sdk::Reply Forward(const std::string& method, const std::string& request) {
    const auto done = std::make_shared<std::promise<sdk::Reply>>();
    std::future<sdk::Reply> future = done->get_future();
    real_->Call(method, request, std::chrono::minutes(1),
                [done](sdk::Reply reply) { done->set_value(std::move(reply)); });
    return future.get();
  }

  // A Step reads as an Ingest whose questions and answers are unknown fields, which are kept.
  sdk::Reply Ingest(const std::string& method, const std::string& bytes) {
    v1::IngestRequest request;
    request.ParseFromString(bytes);
    std::vector<std::pair<int, uint64_t>> promised;
    for (int i = 0; i < request.sessions_size(); ++i) {
      v1::SessionEvents& entry = *request.mutable_sessions(i);
      if (!loses_(entry)) continue;
      promised.emplace_back(i, entry.first_seq() + entry.events_size());
      entry.clear_events();
    }
    sdk::Reply reply = Forward(method, request.SerializeAsString());
    v1::IngestResponse response;
    if (reply.code != sdk::Code::kOk || !response.ParseFromString(reply.body)) return reply;
    for (const auto& [i, next_seq] : promised) response.mutable_sessions(i)->set_next_seq(next_seq);
    return {.body = response.SerializeAsString()};
  }

  const std::unique_ptr<sdk::Transport> real_;
  const std::function<bool(const v1::SessionEvents&)> loses_;
  int port_ = 0;
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::thread thread_;
};

LossyProxy::LossyProxy(const std::string& server,
                       std::function<bool(const v1::SessionEvents&)> loses)
    : impl_(std::make_unique<Impl>(server, std::move(loses))) {}

LossyProxy::~LossyProxy() = default;

std::string LossyProxy::address() const { return "127.0.0.1:" + std::to_string(impl_->port()); }

}  // namespace playvane
