#include "base/text/file_kind.h"

#include <array>

#include "absl/strings/match.h"

namespace playvane {
namespace {

using Handling = FileKind::Handling;

struct FileSignature {
  size_t offset;
  absl::string_view bytes;
  FileKind kind;
};

// Those of printable letters go on far enough that no header could start so.
constexpr std::array<FileSignature, 17> kFileSignatures = {{
    {0, "\x1f\x8b", {Handling::kGzip, "gzip"}},
    {0, "\xfd\x37zXZ", {Handling::kCompressed, "xz"}},
    {0, "\x28\xb5\x2f\xfd", {Handling::kCompressed, "zstd"}},
    // The frame with which pzstd starts.
    {0, "\x50\x2a\x4d\x18", {Handling::kCompressed, "zstd"}},
    {4, "1AY&SY", {Handling::kCompressed, "bzip2"}},
    {4, "\x17\x72\x45\x38\x50\x90", {Handling::kCompressed, "bzip2"}},
    {0, "PK\x03\x04", {Handling::kZip, "zip"}},
    {0, "PK\x05\x06", {Handling::kZip, "zip"}},
    {257, {"ustar\0", 6}, {Handling::kTar, "tar"}},
    {257, {"ustar  \0", 8}, {Handling::kTar, "tar"}},
    {0, "PAR1\x15", {Handling::kParquet, "a Parquet file", ".parquet"}},
    {0, "\xd0\xcf\x11\xe0\xa1\xb1", {Handling::kWorkbook, "an Excel workbook (xls)", ".xls"}},
    {0, "7z\xbc\xaf\x27\x1c", {Handling::kOtherArchive, "a 7z archive"}},
    {0, "Rar!\x1a\x07", {Handling::kOtherArchive, "a RAR archive"}},
    {0, "\x04\x22\x4d\x18", {Handling::kOtherArchive, "compressed with LZ4"}},
    {0, "Obj\x01", {Handling::kOtherData, "an Avro file"}},
    {0, {"SQLite format 3\0", 16}, {Handling::kOtherData, "an SQLite database"}},
}};

}  // namespace

FileKind KindOfFile(absl::string_view start) {
  for (const FileSignature& signature : kFileSignatures) {
    if (absl::StartsWith(absl::ClippedSubstr(start, signature.offset), signature.bytes)) {
      return signature.kind;
    }
  }
  return {};
}

}  // namespace playvane
