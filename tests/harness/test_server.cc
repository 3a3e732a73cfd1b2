#include "tests/harness/test_server.h"

#include <stdexcept>
#include <utility>

namespace playvane {

TestServer::TestServer(ServerOptions options) : options_(std::move(options)) {
  options_.database = directory_.Path("playvane.db");
  options_.grpc_address = "127.0.0.1:0";
  options_.http_address = "127.0.0.1:0";
  Start();
}

void TestServer::Stop() { server_.reset(); }

void TestServer::Start() {
  absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options_);
  if (!server.ok()) throw std::runtime_error(server.status().ToString());
  server_ = *std::move(server);
  options_.grpc_address = server_->grpc_address();
  options_.http_address = server_->http_address();
}

}  // namespace playvane
