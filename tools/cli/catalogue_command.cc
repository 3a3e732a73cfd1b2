// `playvane game export` and `playvane game import`.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "server/games/catalogue/csv.h"
#include "tools/cli/commands.h"
#include "tools/cli/edit_flags.h"
#include "tools/cli/flags.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct CatalogueFlags {
  ConsoleOptions options;
  std::string kind;
  std::string file;
  std::string encoding;
  bool keep_others = false;
  EditFlags edit;
};

absl::Status RunExportCatalogue(const CatalogueFlags& flags) {
  v1::ExportCatalogueRequest request;
  request.set_kind(FromWord<v1::CatalogueKind>(flags.kind));
  PV_ASSIGN(const auto sheet,
            Console(flags.options).Call<v1::ExportCatalogueResponse>("ExportCatalogue", request));
  // Without the mark, Excel reads UTF-8 in the system's own encoding.
  const bool ascii = std::ranges::all_of(sheet.csv(), absl::ascii_isascii);
  SafeOutput output;
  PV_TRY(output.Open(flags.file));
  PV_TRY(output.CommitText(std::string(ascii ? "" : kByteOrderMark) + sheet.csv()));
  if (!flags.file.empty()) {
    std::cout << "Wrote the " << flags.kind << " of " << Quoted(request.game()) << ", at revision "
              << sheet.revision() << ", to " << Printable(flags.file) << ".\n";
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> SheetBytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) return absl::InvalidArgumentError(std::strerror(errno));
  std::string bytes(kCatalogueBytes + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  if (std::ferror(file) != 0) return absl::InvalidArgumentError(std::strerror(errno));
  if (bytes.size() > kCatalogueBytes) return CatalogueTooLarge();
  return bytes;
}

absl::Status RunImportCatalogue(const CatalogueFlags& flags) {
  const auto about_file = [&](const absl::Status& status) {
    if (!absl::IsInvalidArgument(status)) return status;
    return absl::InvalidArgumentError(absl::StrCat(
        flags.file == "-" ? "standard input" : Printable(flags.file), ": ", status.message()));
  };
  const absl::StatusOr<std::string> bytes = SheetBytes(flags.file);
  if (!bytes.ok()) return about_file(bytes.status());

  v1::ImportCatalogueRequest request;
  request.set_kind(FromWord<v1::CatalogueKind>(flags.kind));
  request.set_file(*bytes);
  request.set_encoding(flags.encoding);
  request.set_keep_others(flags.keep_others);
  flags.edit.AddTo(request);
  Console console(flags.options);
  PV_TRY(console.Address(request));
  const auto response = console.Call<v1::ImportCatalogueResponse>("ImportCatalogue", request);
  if (!response.ok()) return about_file(response.status());
  std::cout << "The file lists " << Counted(response->item_count(), "item") << ".\n";
  if (const auto& ignored = response->ignored_columns(); !ignored.empty()) {
    std::cerr << "These columns were ignored: " << QuotedList({ignored.begin(), ignored.end()})
              << ".\n";
  }
  PrintEdit(request.game(), response->result(), flags.edit.dry_run);
  return absl::OkStatus();
}

}  // namespace

void AddCatalogueCommands(CLI::App& game) {
  const auto flags = std::make_shared<CatalogueFlags>();
  CLI::App* out = AddCommand(game, "export", "Write a game's distractions or content as CSV",
                             [flags] { return RunExportCatalogue(*flags); });
  CLI::App* in = AddCommand(game, "import", "Take a game's distractions or content from CSV",
                            [flags] { return RunImportCatalogue(*flags); });
  for (CLI::App* command : {out, in}) {
    command->add_option("KIND", flags->kind, "Which catalogue")
        ->required()
        ->check(CLI::IsMember({"distractions", "content"}));
  }
  out->add_option("--out", flags->file, "The file to write, in place of standard output")
      ->type_name("FILE");
  in->add_option("FILE", flags->file, "A spreadsheet's CSV, or - for standard input")->required();
  for (CLI::App* command : {out, in}) AddGameArgument(*command, flags->options);
  in->add_flag("--keep-others", flags->keep_others,
               "Keep the items that the file does not list, which are otherwise removed");
  in->add_option("--encoding", flags->encoding,
                 "The file's encoding, such as windows-1252, if not UTF-8")
      ->type_name("NAME");
  AddEditFlags(*in, flags->edit);
}

}  // namespace playvane
