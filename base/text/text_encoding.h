// From a file's bytes to UTF-8.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "base/text/byte_stream.h"

namespace playvane {

inline constexpr const char* kEncodingFlag = "--encoding";

// InvalidArgument unless `encoding` is empty or a name that iconv knows.
absl::Status CheckEncoding(const std::string& encoding);

// The text of `bytes`, which must outlive the result, in whole characters of UTF-8. A byte-order
// mark says how they are encoded. Without one they are in `encoding`, or UTF-8 if that is empty.
// Bytes that do not fit give InvalidArgument, which names the line and `option`: what the
// user sets `encoding` with.
absl::StatusOr<NextBytes> DecodeText(ByteStream& bytes, const std::string& encoding,
                                     const char* option = kEncodingFlag);

}  // namespace playvane
