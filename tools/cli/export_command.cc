// `playvane export`.
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "nlohmann/json.hpp"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/export_rows.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct ExportFlags {
  ConsoleOptions options;
  std::string kind;
  std::string format = "csv";
  std::string out;
  // Where the last pull ended. A file that does not exist yet exports everything.
  std::string cursor_file;
  bool resume_anyway = false;
};

std::string CursorText(const v1::ExportRequest& request) {
  return nlohmann::json({{"game", request.game()},
                         {"kind", Word(request.kind())},
                         {"cursor", request.cursor()}})
      .dump();
}

absl::Status ReadCursor(const std::string& path, v1::ExportRequest& request) {
  std::ifstream file(path);
  if (!file) {
    if (errno == ENOENT) return absl::OkStatus();
    const std::string cause = std::system_category().message(errno);
    return absl::InvalidArgumentError(absl::StrCat("cannot read ", Printable(path), ": ", cause));
  }
  nlohmann::json saved = nlohmann::json::parse(file, nullptr, false);
  if (!saved.is_object() || !saved["cursor"].is_string() || saved["game"] != request.game() ||
      saved["kind"] != Word(request.kind())) {
    return absl::InvalidArgumentError(absl::StrCat(
        Printable(path), " is not a cursor for the ", Word(request.kind()), " of game ",
        Quoted(request.game()), "; give each game and kind its own --cursor-file"));
  }
  request.set_cursor(saved["cursor"].get<std::string>());
  return absl::OkStatus();
}

// Leaves the cursor after the last page in `request`.
absl::Status WritePages(Console& console, v1::ExportRequest& request, bool csv, SafeOutput& out) {
  OpsCaller& ops = console.ops();
  std::optional<OpsCaller::OpenCall> call = ops.Start("OpsService", "Export", request);
  for (bool first = true; call; first = false) {
    google::protobuf::ArenaOptions large_blocks;
    large_blocks.max_block_size = size_t{64} << 10;
    google::protobuf::Arena arena(large_blocks);
    auto& page = *google::protobuf::Arena::CreateMessage<v1::ExportResponse>(&arena);
    PV_TRY(console.Explain(ops.Finish(*std::exchange(call, std::nullopt), page)));
    request.set_cursor(page.cursor());
    // The server makes the next page while this one is written.
    if (page.more()) call = ops.Start("OpsService", "Export", request);
    if (first && csv) PV_TRY(out.WriteLine(ExportHeader(request.kind())));
    PV_TRY(out.Write(ExportLines(page, csv)));
  }
  return out.Commit();
}

// The cursor moves only once the output is on disk.
absl::Status RunExport(const ExportFlags& flags) {
  Console console(flags.options);
  v1::ExportRequest request;
  request.set_kind(FromWord<v1::ExportKind>(flags.kind));
  request.set_resume_anyway(flags.resume_anyway);
  PV_TRY(console.Address(request));

  SafeOutput cursor;
  if (!flags.cursor_file.empty()) {
    // Opened first, so that nothing is exported if it cannot be saved, or another pull holds it.
    PV_TRY(cursor.Open(flags.cursor_file));
    PV_TRY(ReadCursor(flags.cursor_file, request));
    // An earlier output may hold rows that no later pull would bring again.
    if (std::error_code unknown; std::filesystem::exists(flags.out, unknown)) {
      return absl::AlreadyExistsError(
          Printable(flags.out) +
          " exists, and its rows would be lost; move it, or choose another --out");
    }
  }
  SafeOutput out;
  PV_TRY(out.Open(flags.out));
  PV_TRY(WritePages(console, request, flags.format == "csv", out));
  if (flags.cursor_file.empty()) return absl::OkStatus();
  PV_TRY(cursor.WriteLine(CursorText(request)));
  return cursor.Commit();
}

}  // namespace

void AddExportCommand(CLI::App& app) {
  const auto flags = std::make_shared<ExportFlags>();
  CLI::App& command = *AddCommand(app, "export", "Write events, shifts or models to a file",
                                  [flags] { return RunExport(*flags); });
  command.add_option("KIND", flags->kind, "What to export")
      ->required()
      ->check(CLI::IsMember({"events", "shifts", "models"}));
  AddGameArgument(command, flags->options);
  command.add_option("--format", flags->format, "CSV or JSON Lines")
      ->check(CLI::IsMember({"csv", "jsonl"}));
  command.add_option("--out", flags->out, "Where to write, in place of standard output")
      ->type_name("FILE");
  command
      .add_option("--cursor-file", flags->cursor_file,
                  "Export only what is new since the last pull that used this file")
      ->type_name("FILE");
  command.add_flag("--resume-anyway", flags->resume_anyway,
                   "Go on from a cursor that a restore or retention has overtaken");
}

}  // namespace playvane
