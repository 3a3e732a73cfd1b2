#include "client/logs/formats/file_kind.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/logs/columns/advice.h"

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

std::string LowerBaseName(absl::string_view path) {
  return absl::AsciiStrToLower(path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace

FileKind KindOfFile(absl::string_view start) {
  for (const FileSignature& signature : kFileSignatures) {
    if (absl::StartsWith(absl::ClippedSubstr(start, signature.offset), signature.bytes)) {
      return signature.kind;
    }
  }
  return {};
}

std::optional<FileKind> KindOfZip(const std::vector<std::string>& entries) {
  const auto has = [&](const char* path) { return absl::c_linear_search(entries, path); };
  if (has("xl/workbook.xml"))
    return FileKind{Handling::kWorkbook, "an Excel workbook (xlsx)", ".xlsx"};
  if (has("xl/workbook.bin")) return FileKind{Handling::kOtherData, "an Excel workbook (xlsb)"};
  if (has("mimetype") && has("content.xml")) {
    return FileKind{Handling::kWorkbook, "an OpenDocument workbook (ods)", ".ods"};
  }
  if (has("Index/Document.iwa")) return FileKind{Handling::kOtherData, "a Numbers workbook"};
  return std::nullopt;
}

bool IsLitter(absl::string_view path) {
  const std::string name = LowerBaseName(path);
  return name.starts_with('.') || absl::StrContains(path, "__MACOSX") || name == "thumbs.db" ||
         name == "desktop.ini" || name == "_success";
}

bool IsCompanion(absl::string_view path) {
  const std::string name = LowerBaseName(path);
  constexpr std::array kStarts = {"readme", "license", "licence", "manifest.", "schema."};
  constexpr std::array kEnds = {".md", ".pdf", ".html", ".png", ".jpg", ".md5", ".sha256"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); }) ||
         std::ranges::any_of(kEnds, [&](const char* end) { return name.ends_with(end); });
}

absl::Status RefuseFile(const FileKind& kind, const std::string& path) {
  const std::string file = path.empty()            ? absl::StrCat("log", kind.extension)
                           : path.starts_with('-') ? "./" + path
                                                   : path;
  const std::string first = path.empty() ? absl::StrCat("save it as ", file, ", and ") : "";
  std::string advice = "export it as CSV or JSON Lines";
  if (kind.handling == Handling::kOtherArchive) {
    advice = "unpack it first";
  } else if (kind.handling == Handling::kParquet) {
    // Through the shell, the name need not be quoted for SQL or kept from DuckDB's wildcards.
    advice = absl::StrCat(first, "convert it with DuckDB:\n  duckdb -c \"COPY (FROM ",
                          "read_parquet('/dev/stdin')) TO '/dev/stdout' (FORMAT json)\" < ",
                          ShellWord(file), " > ", ShellWord(file + ".jsonl"));
  } else if (kind.handling == Handling::kWorkbook) {
    advice =
        absl::StrCat(first, "save the sheet as CSV, or convert it with Gnumeric:\n  ssconvert ",
                     ShellWord(file), " ", ShellWord(file + ".csv"));
  }
  return absl::InvalidArgumentError(absl::StrCat("it is ", kind.name, "; ", advice));
}

}  // namespace playvane
