#include "base/text/byte_stream.h"

#include "base/try.h"

namespace playvane {

absl::StatusOr<absl::string_view> ByteStream::Peek() {
  while (status_.ok() && !ended_ && block_.size() < kStreamBlockBytes) {
    absl::StatusOr<std::string> more = next_();
    if (!more.ok()) {
      status_ = more.status();
    } else if (more->empty()) {
      ended_ = true;
    } else if (block_.empty()) {
      block_ = *std::move(more);
    } else {
      block_.append(*more);
    }
  }
  if (!status_.ok()) return status_;
  return absl::string_view(block_);
}

absl::StatusOr<std::string> ByteStream::Read() {
  PV_TRY(Peek().status());
  return std::exchange(block_, {});
}

absl::Status ByteStream::Skip(size_t limit) {
  for (size_t skipped = 0; skipped < limit;) {
    PV_ASSIGN(const std::string block, Read());
    if (block.empty()) break;
    skipped += block.size();
  }
  return absl::OkStatus();
}

}  // namespace playvane
