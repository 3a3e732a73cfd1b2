// `playvane game`.
#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "google/protobuf/text_format.h"
#include "tools/cli/commands.h"
#include "tools/cli/edit_flags.h"
#include "tools/cli/flags.h"
#include "tools/console/game_file.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

// Only one subcommand runs, so they share these.
struct GameFlags {
  ConsoleOptions options;
  std::string file;
  EditFlags edit;
  // What to show, or roll back to. Zero is what the game has now.
  uint32_t revision = 0;
  uint32_t profile_version = 0;
  bool with_profile = false;
  std::optional<int64_t> limit;
};

absl::Status RunPutGame(const GameFlags& flags) {
  PV_ASSIGN(v1::PutGameRequest request, ReadGameFile(flags.file));
  flags.edit.AddTo(request);
  const auto result = Console(flags.options).Call<v1::PutGameResponse>("PutGame", request);
  if (absl::IsInvalidArgument(result.status())) {
    return absl::InvalidArgumentError(StrCat(flags.file, ": ", result.status().message()));
  }
  if (result.ok())
    PrintEdit(request.game().id(), *result, request.dry_run(), request.has_profile());
  return result.status();
}

absl::Status RunRollBack(const GameFlags& flags) {
  if (flags.revision == 0 && flags.profile_version == 0) {
    return absl::InvalidArgumentError(
        "give --revision, --profile-version or both; `playvane game revisions` lists them");
  }
  v1::RollBackGameRequest request;
  request.set_revision(flags.revision);
  request.set_profile_version(flags.profile_version);
  flags.edit.AddTo(request);
  PV_ASSIGN(const auto response,
            Console(flags.options).Call<v1::RollBackGameResponse>("RollBackGame", request));
  PrintEdit(request.game(), response.result(), flags.edit.dry_run, flags.profile_version != 0);
  if (flags.revision != 0) std::cout << "A rollback leaves retention as it is.\n";
  if (flags.profile_version != 0 && !flags.edit.dry_run) {
    std::cout << "The profile is pinned until a definition without profile.pinned is put.\n";
  }
  return absl::OkStatus();
}

absl::Status PrintRevisions(const GameFlags& flags) {
  Console console(flags.options);
  PV_ASSIGN(const auto all, console.List("ListRevisions", v1::ListRevisionsRequest(),
                                         flags.limit.value_or(kDefaultListLimit),
                                         &v1::ListRevisionsResponse::revisions_size));
  TextGrid grid = {{"REVISION", "PROFILE", "TIME", "PATH", "BEFORE", "AFTER"}};
  for (v1::Revision entry : all.revisions()) {
    if (entry.changes().empty()) entry.add_changes();
    for (const v1::Change& change : entry.changes()) {
      grid.push_back({StrCat(entry.revision()),
                      entry.profile_version() == 0 ? "" : StrCat(entry.profile_version()),
                      entry.has_time() ? TimeText(entry.time()) : "", change.path(),
                      change.before(), change.after()});
    }
  }
  std::cout << (flags.options.json ? MessageJson(all)
                                   : ListText("Revisions", std::move(grid), all.next_page_token()));
  return absl::OkStatus();
}

absl::Status PrintDefinition(const GameFlags& flags) {
  v1::GetGameRequest request;
  request.set_revision(flags.revision);
  request.set_include_profile(flags.with_profile);
  PV_ASSIGN(const auto stored,
            Console(flags.options).Call<v1::GetGameResponse>("GetGame", request));
  if (stored.has_retention_shortens_time()) {
    std::cerr << RetentionNotice(stored.retention_shortens_time());
  }
  v1::PutGameRequest whole;
  *whole.mutable_game() = stored.game();
  const google::protobuf::Message* shown = &whole.game();
  if (stored.has_profile()) {
    *whole.mutable_profile() = stored.profile();
    shown = &whole;
  }
  // Text format escapes everything but printable ASCII.
  std::string text;
  google::protobuf::TextFormat::PrintToString(*shown, &text);
  std::cout << (flags.options.json ? MessageJson(*shown) : text);
  return absl::OkStatus();
}

void AddVersionFlag(CLI::App& command, const std::string& name, uint32_t& version,
                    const std::string& description) {
  command.add_option(name, version, description)
      ->default_str("")
      ->check(CLI::Range(1U, std::numeric_limits<uint32_t>::max()).description(""));
}

void AddGameEditCommands(CLI::App& game, const std::shared_ptr<GameFlags>& flags) {
  CLI::App* put = AddCommand(game, "put", "Create a game, or replace its definition",
                             [flags] { return RunPutGame(*flags); });
  put->add_option("FILE", flags->file, "The definition and any profile, as JSON or Protobuf text")
      ->required();
  AddServerFlags(*put, flags->options.server);

  CLI::App* rollback = AddCommand(game, "rollback", "Put an earlier definition or profile again",
                                  [flags] { return RunRollBack(*flags); });
  AddGameArgument(*rollback, flags->options);
  AddVersionFlag(*rollback, "--revision", flags->revision, "The definition to go back to");
  AddVersionFlag(*rollback, "--profile-version", flags->profile_version,
                 "The profile to go back to, and pin");
  for (CLI::App* command : {put, rollback}) AddEditFlags(*command, flags->edit);
}

}  // namespace

void AddGameCommand(CLI::App& app) {
  CLI::App& game = *AddCommand(app, "game", "Define games, and look at them", absl::OkStatus);
  game.require_subcommand(1);
  const auto flags = std::make_shared<GameFlags>();
  AddGameEditCommands(game, flags);
  AddCatalogueCommands(game);
  AddDeleteGameCommand(game);

  AddGameListCommand(game, "list");
  AddGameSummaryCommand(game);
  CLI::App* show = AddCommand(game, "show", "Print a definition that `game put` accepts",
                              [flags] { return PrintDefinition(*flags); });
  CLI::App* revisions =
      AddCommand(game, "revisions", "List a game's definitions and profiles, newest first",
                 [flags] { return PrintRevisions(*flags); });
  for (CLI::App* command : {show, revisions}) {
    AddGameArgument(*command, flags->options);
    command->add_flag("--json", flags->options.json, "Print JSON");
  }
  show->add_flag("--profile", flags->with_profile, "Include the game's profile");
  AddVersionFlag(*show, "--revision", flags->revision, "An earlier definition");
  AddLimitFlag(*revisions, "The most entries, or 0 for all", flags->limit);
}

}  // namespace playvane
