#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "storage/try.h"
#include "tools/backup/backup.h"
#include "tools/backup/check.h"
#include "tools/backup/restore.h"
#include "tools/cli/commands.h"

namespace playvane {
namespace {

struct BackupFlags {
  std::string database = "playvane.db";
  std::string file;
  bool force = false;
};

absl::Status Cannot(const std::string& what, const absl::Status& status) {
  return {status.code(), absl::StrCat("cannot ", what, ": ", status.message())};
}

std::string InventoryText(const Inventory& held) {
  return absl::StrCat(
      "  format ", held.format, held.checksum ? ", checksum right" : ", no checksum", "\n  games ",
      held.games, ", players ", held.players, ", sessions ", held.sessions, ", events ",
      held.events, ", and ", held.journal_bytes, " bytes of journal\n");
}

absl::Status RunBackup(const BackupFlags& flags) {
  const absl::StatusOr<Inventory> held = BackUp(flags.database, flags.file);
  PV_TRY(Cannot("back up " + flags.database, held.status()));
  std::cout << "Wrote and checked " << flags.file << "\n" << InventoryText(*held);
  return absl::OkStatus();
}

absl::Status RunCheck(const BackupFlags& flags) {
  const absl::StatusOr<Inventory> held = CheckFile(flags.file);
  PV_TRY(Cannot("pass " + flags.file, held.status()));
  std::cout << flags.file << " is sound\n" << InventoryText(*held);
  return absl::OkStatus();
}

absl::Status RunRestore(const BackupFlags& flags) {
  const absl::StatusOr<Restoration> done = Restore(flags.file, flags.database, flags.force);
  PV_TRY(Cannot("restore", done.status()));
  std::cout << "Restored " << flags.database << " from " << flags.file << "\n"
            << InventoryText(done->backup);
  if (done->not_reapplied.empty()) {
    std::cout << "Reapplied since the backup: deletions " << done->deletions
              << ", new or revoked keys " << done->keys << ", new games " << done->games << "\n";
  } else {
    std::cerr << "playvane: warning: " << done->not_reapplied
              << ". Players deleted and keys revoked since the backup are back, and keys made "
                 "since are gone\n";
  }
  if (!done->kept.empty()) {
    std::cout << "The replaced file is " << done->kept << ". Delete it when you are sure.\n";
  }
  return absl::OkStatus();
}

}  // namespace

void AddBackupCommands(CLI::App& app) {
  const auto flags = std::make_shared<BackupFlags>();
  CLI::App* backup =
      AddCommand(app, "backup", "Copy a database, even one in use, to a checked file",
                 [flags] { return RunBackup(*flags); });
  backup->add_option("out", flags->file, "The backup, which must not exist yet")->required();
  backup->add_option("--db", flags->database, "The database")->type_name("FILE");

  CLI::App* check = AddCommand(app, "check", "Verify a backup or a database, changing nothing",
                               [flags] { return RunCheck(*flags); });
  check->add_option("file", flags->file, "The backup or database")->required();

  CLI::App* restore =
      AddCommand(app, "restore", "Replace a stopped server's database with a backup",
                 [flags] { return RunRestore(*flags); });
  restore->add_option("backup", flags->file, "The backup")->required();
  restore->add_option("--db", flags->database, "The database to replace")->type_name("FILE");
  restore->add_flag("--force", flags->force,
                    "Go on even if its deletions and key revocations cannot be reapplied");
}

}  // namespace playvane
