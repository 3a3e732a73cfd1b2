// How a reply says that one part of its request failed.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane {

inline v1::PlayError PlayErrorOf(const absl::Status& status) {
  v1::PlayError error;
  error.set_code(status.raw_code());
  error.set_message(std::string(status.message()));
  error.set_retry(absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
                  absl::IsDeadlineExceeded(status) || absl::IsCancelled(status) ||
                  absl::IsInternal(status) || absl::IsAborted(status) || absl::IsUnknown(status));
  return error;
}

// Any of a StepResponse's results, serialized, with only its `error`. They all give it one number.
inline std::string FailedPart(const absl::Status& status) {
  v1::SessionAck part;
  *part.mutable_error() = PlayErrorOf(status);
  return part.SerializeAsString();
}

}  // namespace playvane
