#include "server/api/grpc_server.h"

#include <chrono>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/api/grpc_loop.h"
#include "server/api/grpc_service.h"
#include "server/api/limits.h"
#include "server/engine/limits.h"

namespace playvane {
namespace {

// For clients to see GOAWAY once the calls are answered. An idle client may not read its socket for
// seconds, so gRPC's own wait for every client to leave cannot serve as the grace period.
constexpr std::chrono::milliseconds kGoAwayWait{50};

}  // namespace

struct GrpcServer::Parts {
  std::map<std::string, GrpcService> services;
  std::deque<GrpcLoop> loops;
  std::unique_ptr<grpc::Server> server;
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const ListenAddress& address,
                                                              const MethodTable& methods,
                                                              unsigned threads) {
  auto parts = std::make_unique<Parts>();
  for (const Method& method : methods) {
    parts->services[method.descriptor->service()->full_name()].Add(method);
  }

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials(), &port);
  // By default a second server would bind the same port silently, and take half the connections.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(limits::kRequestBytes);
  for (auto& [name, service] : parts->services) builder.RegisterService(&service);
  for (unsigned i = 0; i < threads; ++i) parts->loops.emplace_back(builder.AddCompletionQueue());
  parts->server = builder.BuildAndStart();
  if (!parts->server) return CannotListen(address, "gRPC could not bind it");

  for (GrpcLoop& loop : parts->loops) {
    for (auto& [name, service] : parts->services) service.ServeOn(loop);
    loop.Start();
  }
  return std::unique_ptr<GrpcServer>(
      new GrpcServer({address.ip, static_cast<uint16_t>(port)}, std::move(parts)));
}

GrpcServer::GrpcServer(ListenAddress address, std::unique_ptr<Parts> parts)
    : address_(std::move(address)), parts_(std::move(parts)) {}

GrpcServer::~GrpcServer() {
  std::vector<std::future<void>> drains;
  for (GrpcLoop& loop : parts_->loops) drains.push_back(loop.Drain());
  const auto deadline = std::chrono::steady_clock::now() + limits::kShutdownGrace;
  for (const std::future<void>& drain : drains) drain.wait_until(deadline);
  parts_->server->Shutdown(std::chrono::system_clock::now() + kGoAwayWait);
  for (GrpcLoop& loop : parts_->loops) loop.Stop();
}

}  // namespace playvane
