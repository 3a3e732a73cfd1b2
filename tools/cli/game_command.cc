#include <chrono>
#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/replay/ops_caller.h"
#include "storage/try.h"
#include "tools/cli/commands.h"
#include "tools/console/game_file.h"
#include "tools/console/games.h"

namespace playvane {
namespace {

constexpr std::chrono::seconds kPutGameTimeout{30};

struct GamePutFlags {
  std::string file;
  Endpoint server;
};

absl::Status PutGameFile(const GamePutFlags& flags) {
  PV_ASSIGN(const v1::PutGameRequest request, ReadGameFile(flags.file));
  v1::PutGameResponse response;
  absl::Status status = OpsCaller(flags.server, kPutGameTimeout).Call("PutGame", request, response);
  if (absl::IsInvalidArgument(status)) {
    return absl::InvalidArgumentError(absl::StrCat(flags.file, ": ", status.message()));
  }
  if (!status.ok()) return status;
  std::cout << "Game \"" << absl::Utf8SafeCHexEscape(request.game().id()) << "\" is at revision "
            << response.revision();
  if (request.has_profile()) std::cout << ", with profile " << response.profile_version();
  std::cout << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddGameCommand(CLI::App& app) {
  CLI::App* game = AddCommand(app, "game", "Define games, and look at them", absl::OkStatus);
  game->require_subcommand(1);

  const auto flags = std::make_shared<GamePutFlags>();
  CLI::App* put = AddCommand(*game, "put", "Create a game, or replace its definition",
                             [flags] { return PutGameFile(*flags); });
  put->add_option("FILE", flags->file, "The definition and any profile, as JSON or Protobuf text")
      ->required();
  AddServerFlags(*put, flags->server);

  const auto options = std::make_shared<ConsoleOptions>();
  const auto with_profile = std::make_shared<bool>(false);
  CLI::App* list = AddCommand(*game, "list", "List the games",
                              [options] { return PrintGames(*options, std::cout); });
  CLI::App* show = AddCommand(
      *game, "show", "Print a definition that `game put` accepts",
      [options, with_profile] { return PrintDefinition(*options, *with_profile, std::cout); });
  CLI::App* summary = AddCommand(*game, "summary", "Sum up how a game is played",
                                 [options] { return PrintSummary(*options, std::cout); });
  for (CLI::App* command : {list, show, summary}) {
    AddConsoleFlags(*command, *options);
    command->add_flag("--json", options->json, "Print JSON");
  }
  list->remove_option(list->get_option("--game"));
  show->add_flag("--profile", *with_profile, "Include the game's profile");
}

}  // namespace playvane
