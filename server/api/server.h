#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/engine/engine.h"
#include "storage/sqlite_store.h"

namespace playvane {

struct ServerOptions {
  // The SQLite file, created if it is missing.
  std::string database = "playvane.db";
  // HOST:PORT, on loopback. Port 0 takes any free port.
  std::string grpc_address = "127.0.0.1:7470";
  std::string http_address = "127.0.0.1:7471";
  SqliteOptions sqlite;
  EngineOptions engine;
};

// The whole service: a store, an engine, and the gRPC and HTTP ports in front of them.
class Server {
 public:
  // Returns once both ports are serving. Fails, naming the cause, if an address is not on loopback
  // or if the database or a port is in use.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  // Refuses new calls, answers those under way, checkpoints, and closes the database.
  ~Server();

  // The HOST:PORT really bound.
  std::string grpc_address() const;
  std::string http_address() const;

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace playvane
