// Zip, tar, xz, zstd and bzip2. Only this file's source includes libarchive.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/text/byte_stream.h"

struct archive;

namespace playvane {

// Every call gives DataLoss for data that is damaged or cut short.
class ArchiveReader {
 public:
  using Opened = absl::StatusOr<std::unique_ptr<ArchiveReader>>;

  // `bytes` must outlive these two. `format` is "xz", "zstd" or "bzip2", and has one entry.
  static Opened OpenCompressed(const char* format, ByteStream& bytes);
  static Opened OpenTar(ByteStream& bytes);
  // A zip is read by the directory at its end, so `file` must allow seeking. It stays open.
  static Opened OpenZip(int file);

  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  // Moves to the next regular file, and gives its path. Nothing after the last.
  absl::StatusOr<std::optional<std::string>> NextEntry();
  // The current entry's next bytes, and none at its end.
  absl::StatusOr<std::string> Read();
  // Call it after the entry of compressed data. Fails if bytes follow that were not unpacked.
  absl::Status CheckAllUnpacked();
  // How many of the archive's own bytes have been taken.
  uint64_t position() const;

 private:
  ArchiveReader(const char* format, ByteStream* bytes);
  absl::Status Start();
  absl::Status Fault() const;

  const char* const format_;
  ByteStream* const bytes_;
  archive* const archive_;
  // What libarchive was last given, how much in all, and why there was no more.
  std::string block_;
  uint64_t given_ = 0;
  absl::Status input_status_;
};

}  // namespace playvane
