// Bytes that arrive in blocks. Files, archives and encodings are layers of these.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace playvane {

inline constexpr size_t kStreamBlockBytes = size_t{256} << 10;

// Gives the next bytes, and none only at the end.
using NextBytes = std::function<absl::StatusOr<std::string>()>;

// Lets a layer look at the start of its input. After the end or a failure it repeats that answer.
class ByteStream {
 public:
  explicit ByteStream(NextBytes next) : next_(std::move(next)) {}

  // At least kStreamBlockBytes, unless the bytes end first.
  absl::StatusOr<std::string> Read();
  // What Read will give next. It is valid until then.
  absl::StatusOr<absl::string_view> Peek();
  // Reads on for about `limit` bytes, or to the end, so that the layers below check their sums.
  absl::Status Skip(size_t limit);

 private:
  const NextBytes next_;
  std::string block_;
  bool ended_ = false;
  absl::Status status_;
};

}  // namespace playvane
