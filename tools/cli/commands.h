#pragma once

#include <functional>
#include <string>

#include "CLI/App.hpp"
#include "absl/status/status.h"

namespace playvane {

// Adds a subcommand of `parent` that calls `run` once its flags are parsed. If `run` fails, the
// program prints the message and exits with status 1.
CLI::App* AddCommand(CLI::App& parent, const std::string& name, const std::string& description,
                     std::function<absl::Status()> run);

// Each adds to `playvane` the subcommands of one NAME_command.cc.
void AddAnalyzeCommand(CLI::App& app);
void AddBackupCommands(CLI::App& app);
void AddDemoCommand(CLI::App& app);
void AddExportCommand(CLI::App& app);
void AddGameCommand(CLI::App& app);
void AddDeleteGameCommand(CLI::App& game);
void AddKeysCommand(CLI::App& app);
void AddLabCommand(CLI::App& app);
void AddLinkCommand(CLI::App& app);
void AddPlayCommand(CLI::App& app);
void AddPlayersCommands(CLI::App& app);
void AddPrivacyCommand(CLI::App& app);
void AddReplayCommand(CLI::App& app);
void AddServeCommand(CLI::App& app);
void AddSessionsCommand(CLI::App& app);
void AddShiftsCommand(CLI::App& app);
void AddStylesCommand(CLI::App& app);
void AddTesterCommand(CLI::App& app);

// These add to `game`, and the first to `playvane` too.
void AddGameListCommand(CLI::App& parent, const std::string& name);
void AddCatalogueCommands(CLI::App& game);
void AddGameSummaryCommand(CLI::App& game);

}  // namespace playvane
