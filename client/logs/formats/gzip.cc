#include "client/logs/formats/gzip.h"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/check.h"
#include "base/try.h"

namespace playvane {
namespace {

// gzread would take a member with a damaged header for trailing rubbish, and ignore the rest.
class GzipMembers {
 public:
  explicit GzipMembers(ByteStream& packed) : packed_(packed) {
    constexpr int kGzipWrapper = 16;
    const int started = inflateInit2(&zlib_, MAX_WBITS + kGzipWrapper);
    PV_CHECK(started == Z_OK);
  }
  GzipMembers(const GzipMembers&) = delete;
  GzipMembers& operator=(const GzipMembers&) = delete;
  ~GzipMembers() { inflateEnd(&zlib_); }

  absl::StatusOr<std::string> Next() {
    std::string text(kStreamBlockBytes, '\0');
    zlib_.next_out = reinterpret_cast<Bytef*>(text.data());
    zlib_.avail_out = text.size();
    while (zlib_.avail_out > 0) {
      if (zlib_.avail_in == 0) {
        PV_ASSIGN(input_, packed_.Read());
        if (input_.empty() && in_member_) return absl::DataLossError("the gzip data is cut short");
        if (input_.empty()) break;
        zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
        zlib_.avail_in = input_.size();
      }
      if (!Advance()) return absl::DataLossError("the gzip data is damaged");
    }
    text.resize(text.size() - zlib_.avail_out);
    return text;
  }

 private:
  bool Advance() {
    padded_ = padded_ || (!in_member_ && *zlib_.next_in == 0);
    if (padded_) {
      const Bytef* end = zlib_.next_in + std::exchange(zlib_.avail_in, 0);
      return std::all_of<const Bytef*>(zlib_.next_in, end, [](Bytef byte) { return byte == 0; });
    }
    const int result = inflate(&zlib_, Z_NO_FLUSH);
    in_member_ = result != Z_STREAM_END;
    return (in_member_ ? result : inflateReset(&zlib_)) == Z_OK;
  }

  ByteStream& packed_;
  z_stream zlib_{};
  std::string input_;
  bool in_member_ = false;
  bool padded_ = false;
};

}  // namespace

NextBytes Gunzip(ByteStream& packed) {
  return [members = std::make_shared<GzipMembers>(packed)] { return members->Next(); };
}

}  // namespace playvane
