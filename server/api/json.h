// Converts between Protobuf's wire format and its canonical JSON. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"

namespace playvane {

// InvalidArgument, naming the field, for one that is unknown or has the wrong type.
absl::StatusOr<std::string> JsonToWire(const google::protobuf::Descriptor& type,
                                       absl::string_view json);

// Prints fields that are zero or empty too.
absl::StatusOr<std::string> WireToJson(const google::protobuf::Descriptor& type,
                                       const std::string& wire);

// A quoted JSON string. Bytes that are not UTF-8 are left out.
std::string JsonString(absl::string_view text);

}  // namespace playvane
