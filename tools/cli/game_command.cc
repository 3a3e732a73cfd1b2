#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <string>

#include "tools/cli/commands.h"
#include "tools/console/games.h"
#include "tools/console/lists.h"
#include "tools/console/revisions.h"

namespace playvane {
namespace {

// Only one command runs, so they share these.
struct GameCommandFlags {
  ConsoleOptions options;
  EditOptions edit;
  std::string file;
  std::string label;
  bool with_profile = false;
  int64_t limit = ListFilters::kDefaultLimit;
};

void AddVersionFlag(CLI::App& command, const std::string& name, uint32_t& version,
                    const std::string& description) {
  command.add_option(name, version, description)
      ->default_str("")
      ->check(CLI::Range(1U, std::numeric_limits<uint32_t>::max()).description(""));
}

void AddGameEditCommands(CLI::App& game, const std::shared_ptr<GameCommandFlags>& flags) {
  EditOptions& edit = flags->edit;
  CLI::App* put = AddCommand(game, "put", "Create a game, or replace its definition", [flags] {
    return RunPutGame(flags->options.server, flags->file, flags->edit, std::cout);
  });
  put->add_option("FILE", flags->file, "The definition and any profile, as JSON or Protobuf text")
      ->required();
  AddServerFlags(*put, flags->options.server);

  CLI::App* rollback =
      AddCommand(game, "rollback", "Put an earlier definition or profile again",
                 [flags] { return RunRollBack(flags->options, flags->edit, std::cout); });
  AddConsoleFlags(*rollback, flags->options);
  AddVersionFlag(*rollback, "--revision", edit.revision, "The definition to go back to");
  AddVersionFlag(*rollback, "--profile-version", edit.profile_version,
                 "The profile to go back to, and pin");
  for (CLI::App* command : {put, rollback}) {
    command->add_flag("--dry-run", edit.dry_run, "Print the changes, and store nothing");
    // A number is required, as an unset shell variable must not turn the check off.
    command
        ->add_option("--expect-revision", edit.expected_revision,
                     "Fail unless the game is at this revision, or 0 for a new game")
        ->check(CLI::Range(0U, std::numeric_limits<uint32_t>::max()).description(""));
  }
}

}  // namespace

void AddGameCommand(CLI::App& app) {
  CLI::App& game = *AddCommand(app, "game", "Define games, and look at them", absl::OkStatus);
  game.require_subcommand(1);
  const auto flags = std::make_shared<GameCommandFlags>();
  AddGameEditCommands(game, flags);

  CLI::App* list = AddCommand(game, "list", "List the games",
                              [flags] { return PrintGames(flags->options, std::cout); });
  CLI::App* show = AddCommand(game, "show", "Print a definition that `game put` accepts", [flags] {
    return PrintDefinition(flags->options, flags->edit.revision, flags->with_profile, std::cout);
  });
  CLI::App* revisions =
      AddCommand(game, "revisions", "List a game's definitions and profiles, newest first",
                 [flags] { return PrintRevisions(flags->options, flags->limit, std::cout); });
  CLI::App* summary = AddCommand(game, "summary", "Sum up how a game is played", [flags] {
    return PrintSummary(flags->options, flags->label, std::cout);
  });
  for (CLI::App* command : {list, show, revisions, summary}) {
    AddConsoleFlags(*command, flags->options);
    command->add_flag("--json", flags->options.json, "Print JSON");
  }
  list->remove_option(list->get_option("--game"));
  show->add_flag("--profile", flags->with_profile, "Include the game's profile");
  AddVersionFlag(*show, "--revision", flags->edit.revision, "An earlier definition");
  revisions->add_option("--limit", flags->limit, "The most entries, or 0 for all")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
  AddLabelFlag(*summary, flags->label);
}

}  // namespace playvane
