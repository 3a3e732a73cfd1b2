// Converts between Protobuf's wire format and its canonical JSON, for any message of the API.
// Protobuf's own converter takes ten times as long as applying the events. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"

namespace playvane {

// Also takes what engines write where it can mean only one thing, as docs/build/http.md lists.
// InvalidArgument, naming the field, for one that is unknown or has a wrong value. An event with
// either, or an entry or question with a wrong value, is marked instead, and then fails alone.
absl::StatusOr<std::string> JsonToWire(const google::protobuf::Descriptor& type,
                                       absl::string_view json);

// Prints fields that are zero or empty too. `wire` is as a serializer writes it: fields in order of
// number, and lists of numbers packed.
std::string WireToJson(const google::protobuf::Descriptor& type, absl::string_view wire);

// A quoted JSON string. Bytes that are not UTF-8 are left out.
std::string JsonString(absl::string_view text);

}  // namespace playvane
