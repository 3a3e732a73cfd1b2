#include "client/logs/formats/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <clocale>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/printable.h"
#include "base/try.h"

namespace playvane {

ArchiveReader::ArchiveReader(const char* format, ByteStream* bytes)
    : format_(format), bytes_(bytes), archive_(archive_read_new()) {}

ArchiveReader::~ArchiveReader() { archive_read_free(archive_); }

ArchiveReader::Opened ArchiveReader::OpenCompressed(const char* format, ByteStream& bytes) {
  std::unique_ptr<ArchiveReader> reader(new ArchiveReader(format, &bytes));
  archive_read_support_filter_xz(reader->archive_);
  archive_read_support_filter_zstd(reader->archive_);
  archive_read_support_filter_bzip2(reader->archive_);
  archive_read_support_format_raw(reader->archive_);
  archive_read_support_format_empty(reader->archive_);
  PV_TRY(reader->Start());
  // With a damaged header, the bytes would be passed on as they are.
  if (archive_filter_count(reader->archive_) < 2) return reader->Fault();
  return reader;
}

ArchiveReader::Opened ArchiveReader::OpenTar(ByteStream& bytes) {
  std::unique_ptr<ArchiveReader> reader(new ArchiveReader("tar", &bytes));
  archive_read_support_format_tar(reader->archive_);
  PV_TRY(reader->Start());
  return reader;
}

ArchiveReader::Opened ArchiveReader::OpenZip(int file) {
  std::unique_ptr<ArchiveReader> reader(new ArchiveReader("zip", nullptr));
  // The streaming reader would pass over an entry whose header is damaged.
  archive_read_support_format_zip_seekable(reader->archive_);
  if (lseek(file, 0, SEEK_SET) != 0 ||
      archive_read_open_fd(reader->archive_, file, kStreamBlockBytes) != ARCHIVE_OK) {
    return absl::DataLossError("the zip data is cut short or damaged");
  }
  return reader;
}

absl::Status ArchiveReader::Start() {
  const auto give = [](archive* /*archive*/, void* self, const void** start) -> la_ssize_t {
    ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
    absl::StatusOr<std::string> block = reader.bytes_->Read();
    reader.input_status_ = block.status();
    if (!block.ok()) return ARCHIVE_FATAL;
    reader.block_ = *std::move(block);
    reader.given_ += reader.block_.size();
    *start = reader.block_.data();
    return static_cast<la_ssize_t>(reader.block_.size());
  };
  return archive_read_open(archive_, this, nullptr, give, nullptr) == ARCHIVE_OK ? absl::OkStatus()
                                                                                 : Fault();
}

absl::StatusOr<std::optional<std::string>> ArchiveReader::NextEntry() {
  // libarchive gives names in the thread's locale, and none that it cannot spell there.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const absl::Cleanup restore = [before = uselocale(utf8)] { uselocale(before); };
  while (true) {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_, &entry);
    if (result == ARCHIVE_EOF) return std::optional<std::string>();
    // A warning is about the name or the attributes, and the data has its own checks.
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) return Fault();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    if (archive_entry_is_encrypted(entry) != 0) {
      return absl::InvalidArgumentError("it needs a password; unpack it first");
    }
    const char* path = archive_entry_pathname(entry);
    return std::optional<std::string>(path == nullptr ? "unnamed" : path);
  }
}

absl::StatusOr<std::string> ArchiveReader::Read() {
  std::string block(kStreamBlockBytes, '\0');
  const la_ssize_t size = archive_read_data(archive_, block.data(), block.size());
  if (size < 0) return Fault();
  block.resize(size);
  return block;
}

absl::Status ArchiveReader::CheckAllUnpacked() {
  PV_ASSIGN(const absl::string_view rest, bytes_->Peek());
  return rest.empty() && position() == given_ ? absl::OkStatus() : Fault();
}

uint64_t ArchiveReader::position() const { return archive_filter_bytes(archive_, -1); }

absl::Status ArchiveReader::Fault() const {
  if (!input_status_.ok()) return input_status_;
  std::string message = absl::StrCat("the ", format_, " data is cut short or damaged");
  if (const char* cause = archive_error_string(archive_)) {
    absl::StrAppend(&message, " (", Printable(std::string(absl::StripAsciiWhitespace(cause))), ")");
  }
  return absl::DataLossError(message);
}

}  // namespace playvane
