// `playvane game delete`.
#include <iostream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"

namespace playvane {
namespace {

struct DeleteGameFlags {
  ConsoleOptions options;
  bool sure = false;
};

absl::Status DeleteGame(const DeleteGameFlags& flags) {
  Console console(flags.options);
  v1::GetSummaryRequest asked;
  PV_ASSIGN(const auto summary, console.Call<v1::GetSummaryResponse>("GetSummary", asked));
  const std::string whole =
      absl::StrCat(Quoted(asked.game()), ", with ", Counted(summary.totals().players(), "player"),
                   " and ", Counted(summary.totals().sessions(), "session"));
  if (!flags.sure)
    return absl::FailedPreconditionError("add --yes to delete " + whole + ", for good");
  v1::DeleteGameRequest request;
  PV_TRY(console.Call<v1::DeleteGameResponse>("DeleteGame", request).status());
  std::cout << "Deleted " << whole << ". The server erases its data in the background.\n";
  return absl::OkStatus();
}

}  // namespace

void AddDeleteGameCommand(CLI::App& game) {
  const auto flags = std::make_shared<DeleteGameFlags>();
  CLI::App& command = *AddCommand(game, "delete", "Delete a game with all of its players, for good",
                                  [flags] { return DeleteGame(*flags); });
  // Never the server's only game by default, as it is for other commands.
  command.add_option("GAME,--game", flags->options.game, "The game")
      ->required()
      ->check([](const std::string& id) { return id.empty() ? "it is empty" : ""; });
  command.add_flag("--yes", flags->sure, "Really delete it. Without this, only say what would go");
  AddServerFlags(command, flags->options.server);
}

}  // namespace playvane
