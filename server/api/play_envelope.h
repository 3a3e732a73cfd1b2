#pragma once

#include <cstdint>
#include <string>

#include "playvane/v1/game_service.pb.h"

namespace playvane {

// A PlayRequest whose inner request is still serialized, which is how the engine wants an Ingest.
struct PlayEnvelope {
  // Bytes that are no message give an empty one.
  static PlayEnvelope Open(const std::string& bytes);

  uint64_t request_id = 0;
  v1::PlayRequest::RequestCase kind = v1::PlayRequest::REQUEST_NOT_SET;
  std::string request;
};

}  // namespace playvane
