// `playvane keys`.
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct KeysFlags {
  ConsoleOptions options;
  std::string name;
  std::string role;
  std::vector<std::string> games;
  std::string out;
  std::string id;
};

// Only the secret goes to standard output, so that a script can take it.
absl::Status RunCreateKey(const KeysFlags& flags) {
  if (std::error_code unknown; std::filesystem::exists(flags.out, unknown)) {
    return absl::AlreadyExistsError(Printable(flags.out) +
                                    " exists, and may hold another key; name a new file");
  }
  // Opened first, because the server tells the secret only once.
  SafeOutput out;
  PV_TRY(out.Open(flags.out, SafeOutput::Readers::kOwnerOnly));
  v1::CreateKeyRequest request;
  request.set_name(flags.name);
  request.set_role(FromWord<v1::Role>(absl::StrReplaceAll(flags.role, {{"-", "_"}})));
  request.mutable_games()->Add(flags.games.begin(), flags.games.end());
  PV_ASSIGN(const auto made,
            Console(flags.options).Call<v1::CreateKeyResponse>("CreateKey", request));
  std::cerr << "Created key " << Printable(made.key().id())
            << ". Its secret cannot be shown again.\n";
  PV_TRY(out.WriteLine(Printable(made.secret())));
  return out.Commit();
}

absl::Status PrintKeys(const ConsoleOptions& options) {
  v1::ListKeysRequest request;
  PV_ASSIGN(const auto all, Console(options).Call<v1::ListKeysResponse>("ListKeys", request));
  TextGrid grid = {{"ID", "Name", "Role", "Games", "Created", "Revoked"}};
  for (const v1::Key& key : all.keys()) {
    grid.push_back({key.id(), key.name(), absl::StrReplaceAll(Word(key.role()), {{"_", "-"}}),
                    key.games().empty() ? "(all)" : absl::StrJoin(key.games(), ", "),
                    TimeText(key.create_time()),
                    key.has_revoke_time() ? TimeText(key.revoke_time()) : ""});
  }
  std::cout << (options.json ? MessageJson(all) : TitledTable("Keys", std::move(grid)));
  return absl::OkStatus();
}

absl::Status RunRevokeKey(const KeysFlags& flags) {
  v1::RevokeKeyRequest request;
  request.set_id(flags.id);
  PV_ASSIGN(const auto done,
            Console(flags.options).Call<v1::RevokeKeyResponse>("RevokeKey", request));
  std::cout << "Revoked key " << Printable(done.key().id()) << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddKeysCommand(CLI::App& app) {
  const auto flags = std::make_shared<KeysFlags>();
  CLI::App* keys = AddCommand(app, "keys", "Create, list and revoke API keys", absl::OkStatus);
  keys->require_subcommand(1);

  CLI::App* create = AddCommand(*keys, "create", "Make a key, and print its secret once",
                                [flags] { return RunCreateKey(*flags); });
  create->add_option("--role", flags->role, "What it may call")
      ->required()
      ->check(CLI::IsMember({"game", "read-only", "admin"}));
  create->add_option("--name", flags->name, "What it is for");
  create
      ->add_option("--game", flags->games,
                   "A game that it reaches. Repeat for more. By default all")
      ->allow_extra_args(false)
      ->default_str("");
  create->add_option("--out", flags->out, "A new, private file for the secret")->type_name("FILE");

  CLI::App* list = AddCommand(*keys, "list", "List the keys, without their secrets",
                              [flags] { return PrintKeys(flags->options); });
  list->add_flag("--json", flags->options.json, "Print JSON");

  CLI::App* revoke = AddCommand(*keys, "revoke", "Stop a key from working",
                                [flags] { return RunRevokeKey(*flags); });
  revoke->add_option("ID", flags->id, "The key's id, from `keys list`")->required();

  for (CLI::App* command : {create, list, revoke}) AddServerFlags(*command, flags->options.server);
}

}  // namespace playvane
