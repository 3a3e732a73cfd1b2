#include "server/api/server.h"

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

#include "base/try.h"
#include "base/worker_pool.h"
#include "server/api/cluster_methods.h"
#include "server/api/grpc/grpc_server.h"
#include "server/api/http/http_routes.h"
#include "server/api/http/http_server.h"
#include "server/api/listen_address.h"
#include "server/api/methods.h"
#include "server/api/metrics.h"
#include "server/ops/queries.h"
#include "spdlog/spdlog.h"
#include "storage/postgres/url.h"

namespace playvane {
namespace {

absl::Status ExposedWithoutKey(const ListenAddress& address) {
  return absl::FailedPreconditionError(absl::StrCat(
      address.ToString(),
      " is not a loopback address, so it needs an API key, and there is none: give "
      "--admin-key-file FILE, or first serve this database on loopback and create a key"));
}

absl::Status CheckTls(const ServerOptions& options, const ListenAddress& address) {
  if (options.tls.certificate.empty() != options.tls.key.empty()) {
    return absl::InvalidArgumentError("TLS needs both --tls-cert FILE and --tls-key FILE");
  }
  if (address.loopback() || options.behind_tls_proxy || !options.tls.empty()) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      address.ToString(),
      " is not a loopback address, so it needs TLS: give --tls-cert FILE and --tls-key "
      "FILE, or --behind-tls-proxy if a proxy ends TLS"));
}

absl::Status AddAdminKey(Keyring& keyring, const std::string& secret) {
  PV_TRY(keyring.AddSecret(secret));
  if (keyring.Find(secret) == nullptr) {
    spdlog::warn("the key in --admin-key-file has been revoked, and stays so");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const ServerOptions& options) {
  if (IsPostgresUrl(options.database)) return OpenPostgresStore(options.database, options.postgres);
  return OpenSqliteStore(options.database, options.sqlite);
}

absl::StatusOr<std::string> AdvertisedAddress(const ServerOptions& options, ListenAddress bound,
                                              SharedStore& store) {
  if (!options.advertised_address.empty()) return options.advertised_address;
  if (bound.ip != "0.0.0.0" && bound.ip != "::") return bound.ToString();
  PV_ASSIGN(bound.ip, store.LocalIp());
  // Over a Unix socket, the servers share the database's machine.
  if (bound.ip.empty()) bound.ip = "127.0.0.1";
  return bound.ToString();
}

}  // namespace

// In the order of starting. Destruction stops them in reverse.
struct Server::Parts {
  Parts(std::unique_ptr<Store> opened_store, std::unique_ptr<Cluster> own_cluster,
        std::unique_ptr<Engine> opened_engine)
      : store(std::move(opened_store)),
        cluster(std::move(own_cluster)),
        engine(std::move(opened_engine)) {}

  ~Parts() {
    http = nullptr;
    grpc = nullptr;
    if (cluster == nullptr) return;
    cluster->HandOver();
    peer = nullptr;
    cluster->Leave();
  }

  absl::Status Join(const ServerOptions& options, ListenAddress address, unsigned threads) {
    // gRPC may be on loopback for a proxy's sake, while the other servers are elsewhere.
    if (options.peer_address.empty() && address.loopback()) {
      PV_ASSIGN(const std::string outward, store->shared()->LocalIp());
      if (!outward.empty()) address.ip = outward;
    }
    peer_methods = PeerMethods(*cluster);
    PV_ASSIGN(peer, GrpcServer::StartAs({cluster->identity().certificate, cluster->identity().key},
                                        address, peer_methods, threads, PortLimits()));
    PV_ASSIGN(const std::string advertised,
              AdvertisedAddress(options, peer->address(), *store->shared()));
    return cluster->Join(*engine, advertised,
                         {std::bind_front(&Keyring::Reload, &services.keyring),
                          std::bind_front(&Queries::OwnActivity, &services.queries)});
  }

  std::string RenderMetrics() const {
    EngineStats stats = engine->Stats();
    // An idle engine commits nothing, so only the lease shows that PostgreSQL has stopped.
    stats.writable = services.Ready();
    if (cluster != nullptr) stats.cluster = cluster->Stats();
    return metrics.Render(stats);
  }

  std::string database;
  Metrics metrics;
  std::unique_ptr<Store> store;
  std::unique_ptr<Cluster> cluster;  // Null with SQLite, as `peer` is.
  std::unique_ptr<Engine> engine;
  Services services{*engine, *store, cluster.get()};
  MethodTable methods = metrics.Meter(MakeMethodTable(services));
  MethodTable peer_methods;
  std::unique_ptr<GrpcServer> peer;
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  PV_ASSIGN(const CorsPolicy cors, CorsPolicy::For(options.cors_origins));
  // All that can be is checked before the database is opened, so that a mistake neither creates a
  // file nor waits for the journal to replay.
  PV_ASSIGN(const ListenAddress grpc_address, ParseListenAddress(options.grpc_address));
  PV_ASSIGN(const ListenAddress http_address, ParseListenAddress(options.http_address));
  ListenAddress peer_address{grpc_address.ip};
  if (!options.peer_address.empty()) {
    PV_ASSIGN(peer_address, ParseListenAddress(options.peer_address));
  }
  if (!options.advertised_address.empty()) PV_TRY(CheckHostAndPort(options.advertised_address));
  const ListenAddress& outermost = grpc_address.loopback() ? http_address : grpc_address;
  PV_TRY(CheckTls(options, outermost));
  if (!options.tls.empty()) PV_TRY(LoadTlsIdentity(options.tls).status());
  std::string admin_key;
  if (!options.admin_key_file.empty()) {
    PV_ASSIGN(admin_key, ReadSecretFile(options.admin_key_file));
  }
  const bool needs_stored_key = !outermost.loopback() && admin_key.empty();
  if (std::error_code error; needs_stored_key && !IsPostgresUrl(options.database) &&
                             !std::filesystem::exists(options.database, error) && !error) {
    return ExposedWithoutKey(outermost);
  }
  // gRPC would not say why a port cannot be bound.
  PV_TRY(CheckCanListen(grpc_address));
  PV_TRY(CheckCanListen(http_address));

  PV_ASSIGN(std::unique_ptr<Store> store, OpenStore(options));
  if (needs_stored_key) {
    PV_ASSIGN(const std::vector<KeyRow> keys, store->Keys());
    if (keys.empty()) return ExposedWithoutKey(outermost);
  }
  std::unique_ptr<Cluster> cluster;
  EngineOptions engine_options = options.engine;
  if (store->shared() != nullptr) {
    PV_ASSIGN(PeerIdentity identity, PeerIdentity::Make());
    cluster = std::make_unique<Cluster>(*store->shared(), std::move(identity));
    engine_options.peers = cluster.get();
  }
  PV_ASSIGN(std::unique_ptr<Engine> engine, Engine::Open(*store, std::move(engine_options)));
  auto parts = std::make_unique<Parts>(std::move(store), std::move(cluster), std::move(engine));
  parts->database = options.database;
  Keyring& keyring = parts->services.keyring;
  PV_TRY(keyring.Reload());
  if (!admin_key.empty()) PV_TRY(AddAdminKey(keyring, admin_key));

  const unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  if (parts->cluster != nullptr) {
    PV_ASSIGN(parts->database, DescribePostgresUrl(options.database));
    PV_TRY(parts->Join(options, peer_address, threads));
  }
  PV_ASSIGN(parts->grpc, GrpcServer::Start(grpc_address, parts->methods, threads, options.tls));
  parts->services.grpc_port = parts->grpc->address().port;

  const auto ready = std::bind_front(&Services::Ready, &parts->services);
  const auto metrics = std::bind_front(&Parts::RenderMetrics, parts.get());
  const auto scoped_metrics = [&all = *parts](const Grant& grant) {
    return Metrics::RenderScoped(all.engine->Stats(), grant);
  };
  PV_ASSIGN(parts->http, HttpServer::Start(http_address,
                                           HttpRoutes(parts->methods, ready, metrics,
                                                      {&keyring, scoped_metrics, cors}),
                                           threads, options.tls));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() = default;

std::string Server::grpc_address() const { return parts_->grpc->address().ToString(); }

std::string Server::http_address() const { return parts_->http->address().ToString(); }

const std::string& Server::database() const { return parts_->database; }

}  // namespace playvane
