#include "server/api/server.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "server/api/grpc_server.h"
#include "server/api/http_routes.h"
#include "server/api/http_server.h"
#include "server/api/listen_address.h"
#include "server/api/methods.h"
#include "server/api/metrics.h"
#include "server/engine/worker_pool.h"
#include "server/ops/queries.h"

namespace playvane {
namespace {

// Checked before the database is opened, so that a mistake neither creates a file nor waits for the
// journal to replay. gRPC would also not say why a port cannot be bound.
absl::StatusOr<ListenAddress> UsableAddress(const std::string& text) {
  absl::StatusOr<ListenAddress> address = ParseListenAddress(text);
  if (!address.ok()) return address;
  if (absl::Status status = CheckCanListen(*address); !status.ok()) return status;
  return address;
}

}  // namespace

// In the order of starting. Destruction stops them in reverse.
struct Server::Parts {
  Parts(std::unique_ptr<Store> opened_store, std::unique_ptr<Engine> opened_engine)
      : store(std::move(opened_store)), engine(std::move(opened_engine)) {}

  Metrics metrics;
  std::unique_ptr<Store> store;
  std::unique_ptr<Engine> engine;
  Services services{*engine, *store};
  MethodTable methods = metrics.Meter(MakeMethodTable(services));
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  const absl::StatusOr<ListenAddress> grpc_address = UsableAddress(options.grpc_address);
  if (!grpc_address.ok()) return grpc_address.status();
  const absl::StatusOr<ListenAddress> http_address = UsableAddress(options.http_address);
  if (!http_address.ok()) return http_address.status();

  auto store = OpenSqliteStore(options.database, options.sqlite);
  if (!store.ok()) return store.status();
  auto engine = Engine::Open(**store, options.engine);
  if (!engine.ok()) return engine.status();
  auto parts = std::make_unique<Parts>(*std::move(store), *std::move(engine));

  const unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  auto grpc = GrpcServer::Start(*grpc_address, parts->methods, threads);
  if (!grpc.ok()) return grpc.status();
  parts->grpc = *std::move(grpc);

  const auto ready = std::bind_front(&Engine::Writable, parts->engine.get());
  const auto metrics = [&all = *parts] { return all.metrics.Render(all.engine->Stats()); };
  auto http = HttpServer::Start(*http_address, HttpRoutes(parts->methods, ready, metrics), threads);
  if (!http.ok()) return http.status();
  parts->http = *std::move(http);
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() = default;

std::string Server::grpc_address() const { return parts_->grpc->address().ToString(); }

std::string Server::http_address() const { return parts_->http->address().ToString(); }

}  // namespace playvane
