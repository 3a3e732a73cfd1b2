#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

// Reads a Game, or a PutGameRequest, from JSON or Protobuf text. An error starts with `path`.
absl::StatusOr<v1::PutGameRequest> ReadGameFile(const std::string& path);

}  // namespace playvane
