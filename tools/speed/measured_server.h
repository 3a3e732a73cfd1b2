#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "tools/process/child_postgres.h"
#include "tools/process/child_server.h"
#include "tools/speed/link.h"

namespace playvane::speed {

// Merges Protobuf text into `message`. The text is our own, so an error in it aborts.
void MergeText(const std::string& text, google::protobuf::Message& message);

// A request for the RPC of either service that has this name, such as "GetGame".
std::unique_ptr<google::protobuf::Message> NewRequest(const std::string& method,
                                                      const std::string& text);

struct TimedReply {
  std::unique_ptr<google::protobuf::Message> message;
  // Connecting, serializing and parsing are not counted.
  double seconds = 0;
};

// A child server, and blocking calls to it. Throws if the server cannot start.
class MeasuredServer : public ChildServer {
 public:
  // The database is SQLite's if `postgres_url` is empty.
  MeasuredServer(const std::string& program, const std::string& directory,
                 std::vector<std::string> flags, const std::string& postgres_url,
                 Credentials credentials = {});

  // `method` is as for NewRequest. A stream is cancelled after its first reply.
  absl::StatusOr<TimedReply> Call(const std::string& method,
                                  const google::protobuf::Message& request);
  // Stops it cleanly, which checkpoints everything.
  absl::Status Shutdown();

  const Credentials& credentials() const { return credentials_; }
  const std::string& postgres_url() const { return postgres_url_; }
  // The one number that a query of PostgreSQL returns.
  double QueryNumber(const std::string& sql) const {
    return std::stod(PostgresSql(postgres_url(), sql).at(0));
  }

 private:
  const std::string postgres_url_;
  const Credentials credentials_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace playvane::speed
