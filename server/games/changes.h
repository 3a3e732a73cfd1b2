// Says how two definitions differ.
#pragma once

#include <cstdint>
#include <limits>

#include "playvane/v1/ops_service.pb.h"

namespace playvane {

using Changes = google::protobuf::RepeatedPtrField<v1::Change>;

struct ChangeList {
  // Fills in a PutGameResponse or a Revision.
  template <typename Message>
  void MoveTo(Message& message) && {
    message.mutable_changes()->Swap(&listed);
    message.set_change_count(count);
  }

  Changes listed;
  uint32_t count = 0;  // Listed or not.
};

// The differences, in linear time, with the risky ones first. It lists `most` at most, and no more
// than a reply holds. Entries of a list are matched by id, or else by value, so their order makes
// none. A new profile is one difference.
ChangeList ChangesBetween(const v1::Game& before, uint32_t profile_before, const v1::Game& after,
                          uint32_t profile_after, int most = std::numeric_limits<int>::max());

}  // namespace playvane
