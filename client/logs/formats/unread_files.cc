#include "client/logs/formats/unread_files.h"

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

std::string LowerBaseName(absl::string_view path) {
  return absl::AsciiStrToLower(path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace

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
