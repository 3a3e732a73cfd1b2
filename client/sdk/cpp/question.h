// A Decide, Rank, ManageStory or GetPlayer that awaits its answer. Not part of the public API.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "client/sdk/transport.h"
#include "client/sdk/types.h"

namespace playvane::sdk {

// Whether a failure says that the question itself is wrong, as when it names an unknown pool.
inline bool FaultsQuestion(Code code) {
  return code == Code::kInvalidArgument || code == Code::kFailedPrecondition;
}

struct Question {
  enum class Kind { kDecide, kGetPlayer, kManageStory, kRank };

  // Whether its text can go on the wire.
  bool Sendable() const;
  // The question as a field of a StepRequest, ready to be appended to one.
  std::string Encode() const;
  // The field of a StepResponse that lists its answer.
  uint32_t AnswerList() const;
  // Adds to `updates` the answer in this question's result, or the fallback if that is a failure.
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
  // It must see its players' events before this position.
  uint64_t position = 0;
  // How many of its players still have such events that are not settled.
  size_t unsettled_players = 0;
  std::chrono::steady_clock::time_point deadline;
  // As in Decision.
  std::chrono::steady_clock::time_point sent_at;
  std::chrono::steady_clock::time_point answered_at;
};

}  // namespace playvane::sdk
