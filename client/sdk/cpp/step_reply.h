// Splits the reply to a Step into one result for each part of the request. Not part of the public
// API.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {

inline constexpr std::string_view kMalformedReply = "the reply is malformed";

// What became of one entry, question or link.
struct StepResult {
  // The part's own response, or a failure that has a message.
  Reply reply;
  // Whether a failure may pass. Only the server, speaking of this very part, can say that it will
  // not, as a proxy can send any status.
  bool retry = false;
};

// It reads an IngestResponse too. A `list` is the number of a field of StepResponse.
class StepReply {
 public:
  // Takes any reply.
  explicit StepReply(Reply reply);
  StepReply(const StepReply&) = delete;
  StepReply& operator=(const StepReply&) = delete;

  // Null unless the whole call failed. It has a message.
  const Reply* failure() const { return reply_.code == Code::kOk ? nullptr : &reply_; }
  size_t size(uint32_t list) const { return lists_[list - 1].results.size(); }
  // The list's next result. It is a failure if the call failed or the list is used up.
  StepResult Take(uint32_t list);

 private:
  struct List {
    // They point into reply_.
    std::vector<std::string_view> results;
    size_t taken = 0;
  };

  Reply reply_;
  std::array<List, field::StepResponse::kLinks> lists_;
};

}  // namespace playvane::sdk
