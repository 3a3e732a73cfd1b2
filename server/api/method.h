#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "server/engine/engine.h"

namespace playvane {

// Handlers take and give serialized messages, so they know nothing of transports. They are called
// on event loops and must not block. Each callback runs exactly once, on any thread.
using UnaryHandler = std::function<void(std::string request, Reply<std::string> reply)>;

// `code` says how the request fared, which `message` also tells the client.
using StreamReply = std::function<void(std::string message, absl::StatusCode code)>;

// Handles one message of a two-way stream. The next is not taken until `applied` has run, which it
// does before `reply`.
using StreamHandler =
    std::function<void(std::string request, StreamReply reply, std::function<void()> applied)>;

struct Polled {
  std::string message;
  // Without news, the message is sent only if it is the stream's first.
  bool has_news = false;
  // Asks for what follows the message.
  std::string next_request;
};

// Finds the next message of a stream from the server, without waiting for there to be news.
using PollHandler = std::function<void(std::string request, Reply<Polled> reply)>;

// One RPC. Exactly one of its handlers is set.
struct Method {
  const google::protobuf::MethodDescriptor* descriptor;
  UnaryHandler unary;
  StreamHandler stream;
  PollHandler poll;

  // As in "/playvane.v1.GameService/Ingest", for both gRPC and Connect.
  std::string Path() const {
    return absl::StrCat("/", descriptor->service()->full_name(), "/", descriptor->name());
  }
};

using MethodTable = std::vector<Method>;

}  // namespace playvane
