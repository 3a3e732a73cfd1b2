// `playvane link`.
#include <iostream>
#include <memory>
#include <string>

#include "base/text/quoting.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct LinkFlags {
  ConsoleOptions options;
  std::string guest;
  std::string account;
};

absl::Status RunLink(const LinkFlags& flags) {
  v1::LinkPlayerRequest request;
  request.set_guest_id(flags.guest);
  request.set_player_id(flags.account);
  PV_ASSIGN(
      const auto done,
      Console(flags.options).Call<v1::LinkPlayerResponse>("LinkPlayer", request, "GameService"));
  if (flags.options.json) {
    std::cout << MessageJson(done);
    return absl::OkStatus();
  }
  std::cout << "Guest " << Quoted(flags.guest) << " is linked to " << Quoted(flags.account)
            << (done.model_carried() ? ", which took the guest's model"
                                     : ", which keeps its own model")
            << " and is in the " << Word(done.group()) << " group.\n";
  return absl::OkStatus();
}

}  // namespace

void AddLinkCommand(CLI::App& app) {
  const auto flags = std::make_shared<LinkFlags>();
  CLI::App& command = *AddCommand(app, "link", "Join a guest to the account that they became",
                                  [flags] { return RunLink(*flags); });
  command.add_option("GUEST", flags->guest, "The id that they have played under")->required();
  command.add_option("ACCOUNT", flags->account, "Their id from now on")->required();
  AddConsoleFlags(command, flags->options);
  command.add_flag("--json", flags->options.json, "Print JSON");
}

}  // namespace playvane
