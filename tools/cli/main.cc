#include <cstdlib>
#include <iostream>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/synchronization/mutex.h"
#include "base/text/quoting.h"
#include "tools/cli/commands.h"
#include "tools/cli/usage.h"

namespace playvane {

CLI::App* AddCommand(CLI::App& parent, const std::string& name, const std::string& description,
                     std::function<absl::Status()> run) {
  return parent.add_subcommand(name, description)->callback([run = std::move(run)] {
    const absl::Status status = run();
    if (status.ok()) return;
    // Messages quote files and replies, which must not drive the terminal.
    std::cerr << "playvane: " << PrintableLines(std::string(status.message())) << '\n';
    throw CLI::RuntimeError(EXIT_FAILURE);
  });
}

}  // namespace playvane

int main(int argc, char** argv) {
  // Debian builds Abseil with this debugging aid on, and gRPC takes several locks for each call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  CLI::App app("Tells a game when a player's taste has changed, and what they want now.",
               "playvane");
  app.set_version_flag("--version", "playvane " PLAYVANE_VERSION);
  app.failure_message([argc, argv](const CLI::App* root, const CLI::Error& error) {
    return playvane::UsageError(*root, error, {argv + 1, argv + argc});
  });
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();
  playvane::AddAnalyzeCommand(app);
  playvane::AddReplayCommand(app);
  playvane::AddServeCommand(app);
  playvane::AddGameCommand(app);
  playvane::AddGameListCommand(app, "games");
  playvane::AddPlayersCommands(app);
  playvane::AddSessionsCommand(app);
  playvane::AddShiftsCommand(app);
  playvane::AddStylesCommand(app);
  playvane::AddExportCommand(app);
  playvane::AddPrivacyCommand(app);
  playvane::AddLinkCommand(app);
  playvane::AddTesterCommand(app);
  playvane::AddKeysCommand(app);
  playvane::AddBackupCommands(app);
  playvane::AddDemoCommand(app);
  playvane::AddPlayCommand(app);
  playvane::AddLabCommand(app);
  playvane::AddHelpCommands(app);
  CLI11_PARSE(app, argc, argv);
  return EXIT_SUCCESS;
}
