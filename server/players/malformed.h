// The mark that a transport leaves in place of an event, entry or question that it could not read.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/games/ids.h"

namespace playvane {

// Each message that can be marked reserves it. It holds the cause.
inline constexpr int kMalformedFieldNumber = 2047;

inline std::string MalformedMessage(absl::string_view cause) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_string(kMalformedFieldNumber, cause.data(), cause.size());
  return bytes;
}

// Any caller can write a mark, so its cause may not be text.
inline absl::Status MalformedError(absl::string_view cause) {
  return absl::InvalidArgumentError(IsUtf8(cause) ? cause : "it cannot be read");
}

}  // namespace playvane
