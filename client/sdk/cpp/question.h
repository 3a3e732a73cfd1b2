// A Decide, Rank, ManageStory or GetPlayer call that awaits its answer. Not part of the public API.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/sdk/transport.h"
#include "client/sdk/types.h"

namespace google::protobuf {
class MessageLite;
}

namespace playvane::sdk {

// Whether a failure says that the question itself is wrong, as when it names an unknown pool.
inline bool FaultsQuestion(Code code) {
  return code == Code::kInvalidArgument || code == Code::kFailedPrecondition;
}

// Returns the cause of a failure, in which case `response` is left empty, or else nothing.
// An empty body parses as any message, and is what a proxy's bare status 200 gives.
std::string ParseAnswer(const Reply& reply, google::protobuf::MessageLite& response,
                        bool may_be_empty = false);
// The cause to give for kUnimplemented, as gRPC gives none. The method came after release 0.1.2.
std::string DescribeMissingMethod(const std::string& method, const Reply& reply);
// Takes a value of the API's Group.
Group DecodeGroup(int group);

struct Question {
  enum class Kind { kDecide, kGetPlayer, kManageStory, kRank };

  // Whether its text can go on the wire.
  bool Sendable() const;
  std::string_view Method() const;
  std::string Serialize(const std::string& game) const;
  // Adds the server's answer to `updates`, or the fallback if `reply` is a failure.
  void Answer(const Reply& reply, Updates& updates) const;

  Kind kind = Kind::kDecide;
  std::string player_id;
  std::string session_id;
  std::string location;
  std::vector<std::string> available;
  std::vector<std::string> candidates;
  // The other players whom a decision or a ranking covers.
  std::vector<std::string> party;
  bool restart = false;
  // A decision's scene. The token is only handed back.
  std::vector<std::string> content;
  std::string rank_token;
  // As in RankOptions.
  std::string pool;
  uint32_t count = 0;
  bool explain = false;

  RequestId id = 0;
  // It is sent once its players' events before this position are settled.
  uint64_t position = 0;
  // How many of its players may still have such events.
  size_t unsettled_players = 0;
  std::chrono::steady_clock::time_point deadline;
  // As in Decision.
  std::chrono::steady_clock::time_point sent_at;
  std::chrono::steady_clock::time_point answered_at;
};

}  // namespace playvane::sdk
