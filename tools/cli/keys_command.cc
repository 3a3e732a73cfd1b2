#include <iostream>
#include <memory>
#include <string>

#include "tools/cli/commands.h"
#include "tools/console/keys.h"

namespace playvane {
namespace {

struct KeysFlags {
  ConsoleOptions options;
  NewKeyOptions key;
  std::string id;
};

}  // namespace

void AddKeysCommand(CLI::App& app) {
  const auto flags = std::make_shared<KeysFlags>();
  CLI::App* keys = AddCommand(app, "keys", "Create, list and revoke API keys", absl::OkStatus);
  keys->require_subcommand(1);

  CLI::App* create = AddCommand(*keys, "create", "Make a key, and print its secret once", [flags] {
    return RunCreateKey(flags->options, flags->key, std::cerr);
  });
  create->add_option("--role", flags->key.role, "What it may call")
      ->required()
      ->check(CLI::IsMember({"game", "read-only", "admin"}));
  create->add_option("--name", flags->key.name, "What it is for");
  create
      ->add_option("--game", flags->key.games,
                   "A game that it reaches. Repeat for more. By default all")
      ->allow_extra_args(false)
      ->default_str("");
  create->add_option("--out", flags->key.out, "A new, private file for the secret")
      ->type_name("FILE");

  CLI::App* list = AddCommand(*keys, "list", "List the keys, without their secrets",
                              [flags] { return PrintKeys(flags->options, std::cout); });
  list->add_flag("--json", flags->options.json, "Print JSON");

  CLI::App* revoke = AddCommand(*keys, "revoke", "Stop a key from working", [flags] {
    return RunRevokeKey(flags->options, flags->id, std::cout);
  });
  revoke->add_option("ID", flags->id, "The key's id, from `keys list`")->required();

  for (CLI::App* command : {create, list, revoke}) AddServerFlags(*command, flags->options.server);
}

}  // namespace playvane
