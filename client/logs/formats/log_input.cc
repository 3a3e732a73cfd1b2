#include "client/logs/formats/log_input.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/text/text_encoding.h"
#include "base/try.h"
#include "client/logs/formats/archive_reader.h"
#include "client/logs/formats/gzip.h"
#include "client/logs/formats/unread_files.h"
#include "client/terminal/progress.h"

namespace playvane {
namespace {

// Gzip in a tar in a zip in a zip has four. An archive can be made to hold itself.
constexpr int kMaxPackingLayers = 6;
// Damage can spoil the text before a checksum tells of it, so that is sought this far past a fault.
constexpr size_t kDamageSoughtBytes = size_t{16} << 20;

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// Where some bytes are.
struct ByteSource {
  // Empty for a stream that has no name.
  std::string name;
  // Set if they are a regular file's own bytes.
  std::string path;
  int descriptor = -1;
  int layers = 0;
};

absl::StatusOr<OpenFile> CopyToTemporaryFile(ByteStream& bytes) {
  const auto fault = [] {
    return absl::UnavailableError(
        absl::StrCat("cannot copy the zip to a temporary file: ", std::strerror(errno)));
  };
  OpenFile copy(std::tmpfile(), std::fclose);
  if (copy == nullptr) return fault();
  while (true) {
    PV_ASSIGN(const std::string block, bytes.Read());
    if (block.empty()) break;
    if (std::fwrite(block.data(), 1, block.size(), copy.get()) != block.size()) return fault();
  }
  if (std::fflush(copy.get()) != 0) return fault();
  return copy;
}

absl::StatusOr<std::vector<std::string>> EntriesOfZip(int descriptor) {
  PV_ASSIGN(const auto zip, ArchiveReader::OpenZip(descriptor));
  std::vector<std::string> entries;
  while (true) {
    PV_ASSIGN(std::optional<std::string> entry, zip->NextEntry());
    if (!entry) return entries;
    entries.push_back(*std::move(entry));
  }
}

// The files' bytes in all, or 0 if one is not a regular file.
uint64_t SizeOfLogFiles(const std::vector<std::string>& paths) {
  uint64_t total = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    total += std::filesystem::file_size(path, error);
    if (error || path == "-") return 0;
  }
  return total;
}

// Takes off one layer of packing after another, until it comes to text.
class Unpacker {
 public:
  // `total_bytes` is 0 if it is not known.
  Unpacker(const std::string& encoding, const OnLogText& on_text, uint64_t total_bytes)
      : encoding_(encoding),
        on_text_(on_text),
        progress_(total_bytes > 0 ? "Reading" : "Megabytes read", total_bytes),
        progress_unit_(total_bytes > 0 ? 1 : 1'000'000) {}

  absl::Status ReadPath(const std::string& path) {
    ByteSource source{.name = path == "-" ? "standard input" : path};
    if (std::error_code error; path != "-" && std::filesystem::is_directory(path, error)) {
      return Named(source, absl::InvalidArgumentError(
                               "it is a folder; name the files in it, as in FOLDER/*"));
    }
    const OpenFile file(
        path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"),
        std::fclose);
    if (file == nullptr) return Named(source, absl::NotFoundError(std::strerror(errno)));
    if (std::error_code error; path != "-" && std::filesystem::is_regular_file(path, error)) {
      source.path = path;
      source.descriptor = fileno(file.get());
    }
    return Read(source, [&]() -> absl::StatusOr<std::string> {
      std::string block(kStreamBlockBytes, '\0');
      block.resize(std::fread(block.data(), 1, block.size(), file.get()));
      if (std::ferror(file.get()) != 0) return absl::DataLossError(std::strerror(errno));
      AddProgress(block.size());
      return block;
    });
  }

  absl::Status Read(const ByteSource& source, NextBytes next) {
    ByteStream bytes(std::move(next));
    absl::Status status = ReadByKind(source, bytes);
    // An outer layer's checksum comes after the end of what it holds.
    if (source.layers > 0 && !absl::IsDataLoss(status)) {
      const absl::Status rest =
          bytes.Skip(status.ok() ? std::numeric_limits<size_t>::max() : kDamageSoughtBytes);
      if (!rest.ok()) {
        status = rest;
        named_ = false;
      }
    }
    return Named(source, status);
  }

  std::vector<std::string> Notes() const {
    if (companions_.empty()) return {};
    return {absl::StrCat("Left out of the archive, as not logs: ", QuotedList(companions_), ".")};
  }

 private:
  // The innermost source is the one that an error names.
  absl::Status Named(const ByteSource& source, const absl::Status& status) {
    if (status.ok() || source.name.empty() || std::exchange(named_, true)) return status;
    return {status.code(), absl::StrCat(Printable(source.name), ": ", status.message())};
  }

  void AddProgress(uint64_t bytes) {
    const uint64_t shown = bytes_read_ / progress_unit_;
    bytes_read_ += bytes;
    progress_.Add(bytes_read_ / progress_unit_ - shown);
  }

  absl::Status ReadByKind(const ByteSource& source, ByteStream& bytes) {
    if (source.layers > kMaxPackingLayers) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is packed more than ", kMaxPackingLayers, " times over"));
    }
    PV_ASSIGN(const absl::string_view start, bytes.Peek());
    const FileKind kind = KindOfFile(start);
    const ByteSource inside{.name = source.name, .layers = source.layers + 1};
    switch (kind.handling) {
      case FileKind::Handling::kText:
        return ReadText(source, bytes);
      case FileKind::Handling::kGzip:
        return Read(inside, Gunzip(bytes));
      case FileKind::Handling::kCompressed:
        return ReadCompressed(inside, kind.name, bytes);
      case FileKind::Handling::kTar: {
        PV_ASSIGN(const auto tar, ArchiveReader::OpenTar(bytes));
        return ReadEntries(source, *tar, /*shows_progress=*/false);
      }
      case FileKind::Handling::kZip:
        return ReadZip(source, bytes);
      default:
        return RefuseFile(kind, source.path);
    }
  }

  absl::Status ReadText(const ByteSource& source, ByteStream& bytes) {
    PV_ASSIGN(NextBytes decoded, DecodeText(bytes, encoding_));
    ByteStream text(std::move(decoded));
    if (in_archive_) {
      // An hour without events is an empty entry.
      PV_ASSIGN(const absl::string_view start, text.Peek());
      if (start.empty()) return absl::OkStatus();
    }
    ++texts_;
    return on_text_(source.name.empty() ? "the log" : source.name, [&] { return text.Read(); });
  }

  absl::Status ReadCompressed(const ByteSource& inside, const char* format, ByteStream& bytes) {
    PV_ASSIGN(const auto reader, ArchiveReader::OpenCompressed(format, bytes));
    PV_ASSIGN(const std::optional<std::string> entry, reader->NextEntry());
    return Read(inside, [&]() -> absl::StatusOr<std::string> {
      absl::StatusOr<std::string> block = entry ? reader->Read() : std::string();
      if (block.ok() && block->empty()) PV_TRY(reader->CheckAllUnpacked());
      return block;
    });
  }

  absl::Status ReadZip(const ByteSource& source, ByteStream& bytes) {
    OpenFile copy(nullptr, std::fclose);
    if (source.descriptor < 0) {
      PV_ASSIGN(copy, CopyToTemporaryFile(bytes));
    }
    const int descriptor = copy == nullptr ? source.descriptor : fileno(copy.get());
    PV_ASSIGN(const std::vector<std::string> entries, EntriesOfZip(descriptor));
    if (const std::optional<FileKind> kind = KindOfZip(entries)) {
      return RefuseFile(*kind, source.path);
    }
    PV_ASSIGN(const auto zip, ArchiveReader::OpenZip(descriptor));
    return ReadEntries(source, *zip, /*shows_progress=*/copy == nullptr);
  }

  absl::Status ReadEntries(const ByteSource& source, ArchiveReader& archive, bool shows_progress) {
    const uint64_t texts_before = texts_;
    const bool was_in_archive = std::exchange(in_archive_, true);
    // The first block was counted when it showed what the file is.
    uint64_t counted = kStreamBlockBytes;
    const auto next = [&] {
      absl::StatusOr<std::string> block = archive.Read();
      if (const uint64_t position = archive.position(); shows_progress && position > counted) {
        AddProgress(position - std::exchange(counted, position));
      }
      return block;
    };
    while (true) {
      PV_ASSIGN(const std::optional<std::string> entry, archive.NextEntry());
      if (!entry) break;
      if (IsLitter(*entry)) continue;
      if (IsCompanion(*entry)) {
        companions_.push_back(*entry);
        continue;
      }
      const std::string name = absl::StrCat(source.name, source.name.empty() ? "" : "/", *entry);
      PV_TRY(Read({.name = name, .layers = source.layers + 1}, next));
    }
    in_archive_ = was_in_archive;
    if (texts_ > texts_before || in_archive_) return absl::OkStatus();
    return absl::InvalidArgumentError("the archive has no log in it");
  }

  const std::string& encoding_;
  const OnLogText& on_text_;
  Progress progress_;
  const uint64_t progress_unit_;
  uint64_t bytes_read_ = 0;
  uint64_t texts_ = 0;
  bool in_archive_ = false;
  // Whether the error on its way out already starts with a name.
  bool named_ = false;
  std::vector<std::string> companions_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadLogTexts(const std::vector<std::string>& paths,
                                                      const std::string& encoding,
                                                      const OnLogText& on_text) {
  PV_TRY(CheckEncoding(encoding));
  for (const std::string& path : paths) {
    if (std::ranges::count(paths, path) == 1) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(path == "-" ? "standard input" : Printable(path), ": it is named twice"));
  }
  Unpacker unpacker(encoding, on_text, SizeOfLogFiles(paths));
  for (const std::string& path : paths) PV_TRY(unpacker.ReadPath(path));
  return unpacker.Notes();
}

absl::StatusOr<std::vector<std::string>> ReadLogTexts(std::istream& bytes,
                                                      const std::string& encoding,
                                                      const OnLogText& on_text) {
  Unpacker unpacker(encoding, on_text, /*total_bytes=*/0);
  PV_TRY(unpacker.Read({}, [&]() -> absl::StatusOr<std::string> {
    std::string block(kStreamBlockBytes, '\0');
    bytes.read(block.data(), kStreamBlockBytes);
    if (bytes.bad()) return absl::DataLossError("the log could not be read");
    block.resize(bytes.gcount());
    return block;
  }));
  return unpacker.Notes();
}

}  // namespace playvane
