// `playvane games`, which is also `playvane game list`.
#include <iostream>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

absl::Status PrintGames(const ConsoleOptions& options) {
  Console console(options);
  PV_ASSIGN(const auto all, console.List("ListGames", v1::ListGamesRequest(), /*limit=*/0,
                                         &v1::ListGamesResponse::games_size));
  TextGrid grid = {{"GAME", "REVISION", "PROFILE", "MODE", "HOLDOUT", "PLAYERS", "SESSIONS", "LIVE",
                    "ACTIONS", "ALARMS"}};
  for (const v1::GameEntry& game : all.games()) {
    const v1::Totals& totals = game.totals();
    grid.push_back({game.id(), StrCat(game.revision()),
                    game.profile_version() == 0 ? "" : StrCat(game.profile_version()),
                    game.rollout().shadow() ? "shadow" : "active",
                    Percent(game.rollout().holdout()), StrCat(totals.players()),
                    StrCat(totals.sessions()), StrCat(totals.live_sessions()),
                    StrCat(totals.actions()), StrCat(totals.alarms())});
  }
  std::cout << (options.json ? MessageJson(all) : TitledTable("Games", std::move(grid)));
  return absl::OkStatus();
}

}  // namespace

void AddGameListCommand(CLI::App& parent, const std::string& name) {
  const auto options = std::make_shared<ConsoleOptions>();
  CLI::App& command =
      *AddCommand(parent, name, "List the games", [options] { return PrintGames(*options); });
  AddServerFlags(command, options->server);
  command.add_flag("--json", options->json, "Print JSON");
}

}  // namespace playvane
