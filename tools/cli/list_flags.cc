#include "tools/cli/list_flags.h"

#include "absl/strings/numbers.h"

namespace playvane {

void AddListFlags(CLI::App& command, const std::string& what, const SortKeys& keys,
                  ListFlags& flags) {
  command.add_flag("--json", flags.options.json, "Print JSON");
  AddLimitFlag(command, "The most rows, or 0 for all", flags.limit);
  command.add_flag("--include-test", flags.include_test, "Include test players");
  command.option_defaults()->group(kListFlagGroup);
  command.add_flag("--csv", flags.csv, "Print CSV, by default of every row")->excludes("--json");
  std::vector<std::string> words;
  for (const auto& [word, field] : keys) words.push_back(word);
  command
      .add_option_function<std::string>(
          "--sort", [&flags, keys](const std::string& word) { flags.order_by = keys.at(word); },
          "Sort by this, the least first")
      ->check(CLI::IsMember(words));
  command.add_flag("--desc", flags.descending, "Put the greatest first")->needs("--sort");
  AddSpanFlags(command, what, flags.span);
  AddLabelFlag(command, flags.label);
}

void AddPhaseFlag(CLI::App& command, std::string& phase) {
  command.add_option("--phase", phase, "Only those in this phase")
      ->check(CLI::IsMember({"learning", "watching", "recovering"}));
}

void AddStyleFlag(CLI::App& command, const char* name, const std::string& help,
                  std::optional<uint32_t>& style) {
  const auto read = [name, &style](const std::string& text) {
    uint32_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) {
      throw CLI::ValidationError(name,
                                 "a style is a kind of player, given by its number. `playvane "
                                 "styles` lists the numbers, with each style's taste");
    }
    style = number;
  };
  command
      .add_option_function<std::string>(name, read, help + ", as `playvane styles` numbers them")
      ->type_name("NUMBER");
}

absl::StatusOr<std::string> PlayerFilter(Console& console, const std::string& typed) {
  if (typed.empty()) return typed;
  v1::GetGameRequest addressed;
  PV_TRY(console.Address(addressed));
  absl::StatusOr<std::string> id = FindPlayer(console, typed);
  if (!absl::IsNotFound(id.status()) || IsUnknownGame(id.status())) return id;
  std::cerr << "Warning: " << id.status().message() << '\n';
  return typed;
}

}  // namespace playvane
