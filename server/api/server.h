#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/auth/tls.h"
#include "server/engine/engine.h"
#include "storage/postgres/store.h"
#include "storage/sqlite/store.h"

namespace playvane {

struct ServerOptions {
  // The SQLite file, created if it is missing, or a postgres:// URL.
  std::string database = "playvane.db";
  // HOST:PORT. Port 0 takes any free port. Off loopback, the server needs a key, and either `tls`
  // or `behind_tls_proxy`.
  std::string grpc_address = "127.0.0.1:7470";
  std::string http_address = "127.0.0.1:7471";
  SqliteOptions sqlite;
  PostgresOptions postgres;
  // With PostgreSQL, where this server listens for the others. By default a free port on gRPC's
  // host or, if that is loopback, on the address from which this server reaches the database.
  std::string peer_address;
  // The address that the others call. By default `peer_address`, with a wildcard host replaced by
  // the address from which this server reaches the database.
  std::string advertised_address;
  EngineOptions engine;
  // For both ports.
  TlsFiles tls;
  // The operator's word that a proxy in front of the server ends TLS.
  bool behind_tls_proxy = false;
  // If set, a file whose secret becomes an admin key, unless it is or ever was a key.
  std::string admin_key_file;
  // Web pages that may call GameService, as in https://play.example.com.
  std::vector<std::string> cors_origins;
};

// The whole service: a store, an engine, and the gRPC and HTTP ports in front of them.
class Server {
 public:
  // Returns once both ports are serving. Fails, naming the cause, if an address off loopback lacks
  // a key or TLS, or if the database or a port is in use.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  // Refuses new calls, answers those under way, checkpoints, hands its partitions over, and closes
  // the database.
  ~Server();

  // The HOST:PORT really bound.
  std::string grpc_address() const;
  std::string http_address() const;
  // Without a password.
  const std::string& database() const;

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace playvane
