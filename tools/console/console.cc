#include "tools/console/console.h"

#include <chrono>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/games/ids.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

constexpr std::chrono::seconds kConsoleTimeout{60};
constexpr size_t kGamesNamed = 10;

std::string GameChoices(const std::vector<std::string>& ids) {
  std::string text;
  for (size_t i = 0; i < std::min(ids.size(), kGamesNamed); ++i) text += " " + Quoted(ids[i]);
  return ids.size() > kGamesNamed ? text + " ... (`playvane games` lists them all)" : text;
}

}  // namespace

bool IsUnknownGame(const absl::Status& status) {
  return absl::IsNotFound(status) && absl::StartsWith(status.message(), "there is no game ");
}

Console::Console(const ConsoleOptions& options)
    : ops_(options.server, kConsoleTimeout),
      game_(options.game.empty() ? options.server.game : options.game) {}

absl::Status Console::Explain(const absl::Status& status) {
  if (!IsUnknownGame(status)) return status;
  const absl::StatusOr<std::vector<std::string>> ids = GameIds();
  // A game's own key may not list them.
  if (!ids.ok() || ids->empty()) return status;
  return absl::NotFoundError(absl::StrCat(
      "there is no game ", Quoted(game_), ".", DidYouMean(game_, *ids), " The server has",
      GameChoices(*ids), ", and `playvane game put FILE` defines another"));
}

absl::StatusOr<std::vector<std::string>> Console::GameIds() {
  std::vector<std::string> ids;
  PV_TRY(ops_.ForEachPage<v1::ListGamesResponse>("ListGames", v1::ListGamesRequest(),
                                                 [&](const v1::ListGamesResponse& page) {
                                                   for (const v1::GameEntry& game : page.games())
                                                     ids.push_back(game.id());
                                                 }));
  return ids;
}

absl::Status Console::FindGame() {
  if (!IsUtf8(game_))
    return absl::InvalidArgumentError(absl::StrCat("the game ", Quoted(game_), " is not UTF-8"));
  if (!game_.empty()) return absl::OkStatus();
  PV_ASSIGN(const std::vector<std::string> ids, GameIds());
  if (ids.empty()) {
    return absl::NotFoundError(
        "the server has no games; define one with `playvane game put FILE`, or try `playvane "
        "demo`");
  }
  if (ids.size() > 1) {
    return absl::InvalidArgumentError("the server has several games; choose with --game:" +
                                      GameChoices(ids));
  }
  game_ = ids.front();
  return absl::OkStatus();
}

}  // namespace playvane
