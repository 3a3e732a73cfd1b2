#pragma once

#include <memory>
#include <string>

#include "server/api/server.h"
#include "tools/process/temp_dir.h"

namespace playvane {

// The production server inside the test's process, on free loopback ports, with a temporary
// database. Throws, which fails the test, if it cannot start.
class TestServer {
 public:
  // The database and the addresses in `options` are replaced.
  explicit TestServer(ServerOptions options = {});

  // Stops cleanly.
  void Stop();
  // Starts a stopped server again, on the same database and ports.
  void Start();

  // HOST:PORT.
  const std::string& grpc_address() const { return options_.grpc_address; }
  const std::string& http_address() const { return options_.http_address; }
  const std::string& database() const { return options_.database; }

 private:
  TempDir directory_;
  ServerOptions options_;
  std::unique_ptr<Server> server_;
};

}  // namespace playvane
