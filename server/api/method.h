#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "server/api/auth/grant.h"
#include "server/engine/engine.h"

namespace playvane {

class Keyring;
class RelayedCalls;

// Handlers take and give serialized messages, so they know nothing of transports. They are called
// on event loops and must not block. Each callback runs exactly once, on any thread.
using UnaryHandler = std::function<void(std::string request, Reply<std::string> reply)>;

// `code` says how the request fared, which `message` also tells the client.
using StreamReply = std::function<void(std::string message, absl::StatusCode code)>;

// Handles one message of a two-way stream. The next is not taken until `applied` has run, which it
// does before `reply`.
using StreamHandler =
    std::function<void(std::string request, StreamReply reply, std::function<void()> applied)>;

// Handles one message of a two-way stream between servers, and the next is taken at once. Returns
// how many calls it has started. Each ends with a reply that is its last. Replies may be joined.
using RelayHandler =
    std::function<size_t(const std::string& request, RelayedCalls& open,
                         std::function<void(std::string message, bool last)> reply)>;

struct Polled {
  std::string message;
  // Without news, the message is sent only if it is the stream's first.
  bool has_news = false;
  // Asks for what follows the message.
  std::string next_request;
};

// Finds the next message of a stream from the server, without waiting for there to be news.
using PollHandler = std::function<void(std::string request, Reply<Polled> reply)>;

// The same for a key that reaches only some games. The handler must keep to them.
using ScopedUnaryHandler = std::function<void(std::string request, Reply<std::string> reply,
                                              std::shared_ptr<const Grant> grant)>;
using ScopedStreamHandler = std::function<void(std::string request, StreamReply reply,
                                               std::function<void()> applied, const Grant& grant)>;

// Who may call a method, once there are keys. An admin key has every role.
enum class Access {
  kOpen,
  kPlay,
  kPlayOrRead,
  kRead,
  kAdmin,
  // An admin key for every game.
  kWholeServer,
};

// When a unary call's work stops early. Its handler runs in a CallerScope that says so.
enum class Stops {
  // For a write: finishing it leaves nothing half done, and makes its resend a cheap duplicate.
  kNever,
  // For a call so quick and frequent that watching for its cancellation would cost more than it
  // saves.
  kAtDeadline,
  // At the deadline, or when the caller cancels or disconnects.
  kWhenAbandoned,
};

// Which server of a cluster answers a unary call.
struct Route {
  enum class To {
    kWhicheverIsAsked,
    // The one that holds the player. A request that names none is answered where it arrives.
    kOwner,
    // The same, unless the request has a party, whose members' owners then each do their part.
    kOwnersOfParty,
    // One server, so that changes to games and keys take turns. It replies once all servers go by
    // the change.
    kLeader,
  };

  To to = To::kWhicheverIsAsked;
  // The request's field that names the player, as TextField takes it.
  const char* player = "player_id";
  const char* inner = "";
};

// One RPC. Exactly one of `unary`, `stream`, `poll` and `relay` is set.
struct Method {
  const google::protobuf::MethodDescriptor* descriptor;
  UnaryHandler unary;
  StreamHandler stream;
  PollHandler poll;
  RelayHandler relay;

  Route route;
  Stops stops = Stops::kNever;

  // Guard requires it.
  std::optional<Access> access;
  // A key for some games is checked against the request's GameField. Where there is none, one of
  // these answers such a key, and without them it is refused. `scoped_unary` answers every other
  // key too.
  ScopedUnaryHandler scoped_unary;
  ScopedStreamHandler scoped_stream;

  // Set by Guard, unless the method is open.
  const Keyring* keyring = nullptr;
  std::optional<GameField> game;
  // Set by Metrics. Counts a call that the check of keys kept from the handlers.
  std::function<void(absl::StatusCode)> refused;

  // As in "/playvane.v1.GameService/Ingest", for both gRPC and Connect.
  std::string Path() const {
    return absl::StrCat("/", descriptor->service()->full_name(), "/", descriptor->name());
  }
};

using MethodTable = std::vector<Method>;

}  // namespace playvane
