// `playvane tester`.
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

struct TesterFlags {
  ConsoleOptions options;
  std::string player;
};

absl::Status RunTesterCommand(const TesterFlags& flags, v1::TesterCommand command) {
  v1::TestPlayerRequest request;
  request.set_player_id(flags.player);
  request.set_command(command);
  PV_ASSIGN(const auto done,
            Console(flags.options).Call<v1::TestPlayerResponse>("TestPlayer", request));
  std::cout << "Test player " << Quoted(flags.player) << " is " << Word(done.phase()) << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddTesterCommand(CLI::App& app) {
  const auto flags = std::make_shared<TesterFlags>();
  CLI::App& tester = *AddCommand(
      app, "tester", "Mark a test player, force a recovery for one, or reset one", absl::OkStatus);
  tester.require_subcommand(1);
  const auto add = [&](const char* name, v1::TesterCommand what, const char* description) {
    CLI::App& command = *AddCommand(tester, name, description,
                                    [flags, what] { return RunTesterCommand(*flags, what); });
    command.add_option("ID", flags->player, "The player")->required();
    AddConsoleFlags(command, flags->options);
  };
  add("mark", v1::TESTER_COMMAND_MARK, "Keep a player out of profiles and reports, for good");
  add("force-recovery", v1::TESTER_COMMAND_FORCE_RECOVERY, "Start a test player's recovery now");
  add("reset", v1::TESTER_COMMAND_RESET, "Forget a test player's model and story");
}

}  // namespace playvane
