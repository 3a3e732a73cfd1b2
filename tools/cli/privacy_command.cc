// `playvane privacy`: what an operator does at a player's request.
#include <deque>
#include <iostream>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "CLI/Formatter.hpp"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

constexpr int kMaxPlayerIds = 100'000;
// Deletions that wait together share the slow step of erasing their traces from the file. This many
// fit in the calls that a server allows one connection.
constexpr size_t kPlayersAtOnce = 200;

struct PrivacyFlags {
  ConsoleOptions options;
  std::string player;
  std::string out;
  std::vector<std::string> players;
};

// Shows a list of fixed length as the open-ended one that it stands for.
class ListUsage : public CLI::Formatter {
 public:
  std::string make_option_usage(const CLI::Option* option) const override {
    return option->get_name(true) + "...";
  }
};

// The ids in their order, each once.
std::vector<std::string> DistinctPlayers(const std::vector<std::string>& players) {
  std::set<std::string_view> seen;
  std::vector<std::string> distinct;
  for (const std::string& player : players) {
    if (seen.insert(player).second) distinct.push_back(player);
  }
  return distinct;
}

// Calls `method` for many players at once, and prints a line for each, in order. Fails unless every
// call succeeded. `describe` turns a reply into the words that follow the player's id.
template <typename Request, typename Response, typename Describe>
absl::Status CallForPlayers(const PrivacyFlags& flags, const char* method, Describe describe) {
  Console console(flags.options);
  Request request;
  PV_TRY(console.Address(request));

  const std::vector<std::string> players = DistinctPlayers(flags.players);
  std::deque<OpsCaller::OpenCall> open;
  size_t done = 0;
  absl::Status first_failure;
  bool sending = true;
  for (size_t i = 0; i < players.size(); ++i) {
    while (sending && open.size() < kPlayersAtOnce && i + open.size() < players.size()) {
      request.set_player_id(players[i + open.size()]);
      open.push_back(console.ops().Start("OpsService", method, request));
    }
    std::string result = "was not tried.";
    if (!open.empty()) {
      Response response;
      const absl::Status status = console.ops().Finish(std::move(open.front()), response);
      open.pop_front();
      result = status.ok() ? describe(response) : absl::StrCat("failed: ", status.message());
      done += status.ok();
      first_failure.Update(status);
      // A bad id fails only its own call. After any other failure the rest would fail too, slowly.
      sending &= status.ok() || absl::IsInvalidArgument(status);
    }
    std::cout << "Player " << Quoted(players[i]) << ' ' << result << '\n' << std::flush;
  }
  if (first_failure.ok()) return first_failure;
  return {
      first_failure.code(),
      absl::StrCat("only ", done, " of ", Counted(players.size(), "player"),
                   " succeeded. The first failure: ", console.Explain(first_failure).message())};
}

absl::Status RunPlayerExport(const PrivacyFlags& flags) {
  Console console(flags.options);
  SafeOutput out;
  PV_TRY(out.Open(flags.out, SafeOutput::Readers::kOwnerOnly));
  v1::ExportPlayerRequest request;
  request.set_player_id(flags.player);
  PV_TRY(console.Address(request));
  v1::ExportPlayerResponse all;
  PV_TRY(console.Explain(console.ops().ForEachPage<v1::ExportPlayerResponse>(
      "ExportPlayer", request, [&](const auto& page) { all.MergeFrom(page); })));
  all.clear_next_page_token();
  return out.CommitText(MessageJson(all));
}

absl::Status DeletePlayers(const PrivacyFlags& flags) {
  return CallForPlayers<v1::DeletePlayerRequest, v1::DeletePlayerResponse>(
      flags, "DeletePlayer", [](const v1::DeletePlayerResponse& response) {
        return response.existed() ? "is deleted, and their events are now refused."
                                  : "had nothing stored, and their events are now refused.";
      });
}

absl::Status ReadmitPlayers(const PrivacyFlags& flags) {
  return CallForPlayers<v1::ReadmitPlayerRequest, v1::ReadmitPlayerResponse>(
      flags, "ReadmitPlayer",
      [](const v1::ReadmitPlayerResponse& /*response*/) { return "can start afresh."; });
}

}  // namespace

void AddPrivacyCommand(CLI::App& app) {
  const auto flags = std::make_shared<PrivacyFlags>();
  CLI::App& privacy =
      *AddCommand(app, "privacy", "Export, delete or readmit a player", absl::OkStatus);
  privacy.require_subcommand(1);
  CLI::App* pull = AddCommand(privacy, "export", "Write everything held about a player, as JSON",
                              [flags] { return RunPlayerExport(*flags); });
  pull->add_option("ID", flags->player, "The player")->required();
  pull->add_option("--out", flags->out, "A private file, in place of standard output")
      ->type_name("FILE");
  AddConsoleFlags(*pull, flags->options);

  CLI::App* erase = AddCommand(privacy, "delete", "Erase players for good, and refuse their events",
                               [flags] { return DeletePlayers(*flags); });
  CLI::App* readmit = AddCommand(privacy, "readmit", "Let deleted players start afresh",
                                 [flags] { return ReadmitPlayers(*flags); });
  for (CLI::App* command : {erase, readmit}) {
    // CLI11 reads "[a,b]" in an open-ended list as a and b, who must not be deleted in that
    // player's place. So this is a list of fixed length, which take_all lets fall short.
    command->add_option("ID", flags->players, "The players")
        ->required()
        ->default_str("")
        ->expected(kMaxPlayerIds, kMaxPlayerIds)
        ->allow_extra_args(false)
        ->take_all()
        ->option_text("TEXT ...");
    command->formatter(std::make_shared<ListUsage>());
    AddConsoleFlags(*command, flags->options);
  }
}

}  // namespace playvane
