#include "tools/cli/usage.h"

#include <iostream>
#include <memory>
#include <optional>

#include "CLI/Formatter.hpp"
#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text/near_name.h"
#include "base/text/quoting.h"
#include "storage/postgres/url.h"
#include "tools/cli/commands.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

// As in "playvane game show".
std::string PathOf(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return (parent == nullptr ? "" : PathOf(*parent) + " ") + command.get_name();
}

std::vector<const CLI::App*> CommandsOf(const CLI::App& group) {
  return group.get_subcommands(/*filter=*/nullptr);
}

std::vector<std::string> CommandNames(const CLI::App& group) {
  std::vector<std::string> names;
  for (const CLI::App* command : CommandsOf(group)) names.push_back(command->get_name());
  return names;
}

std::vector<std::string> FlagNames(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

std::string HelpOf(const CLI::App& command) {
  return command.get_formatter()->make_help(&command, PathOf(command), CLI::AppFormatMode::Normal);
}

// A slip for one of `names`, or else the start of only one.
std::optional<std::string> MeantName(const std::string& typed, std::vector<std::string> names) {
  if (std::optional<std::string> near = NearName(typed, names)) return near;
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(typed); });
  return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

// Whole commands, the likeliest first: `summary` is a command of `game`, and `version` is a flag.
std::vector<std::string> MeantCommands(const CLI::App& group, const std::string& typed) {
  std::vector<std::string> names = CommandNames(group);
  for (const std::string& flag : FlagNames(group)) names.push_back(flag);
  if (const auto name = MeantName(typed, names)) return {StrCat(PathOf(group), " ", *name)};
  std::vector<std::string> meant;
  for (const CLI::App* inner : CommandsOf(group)) {
    if (const auto name = NearName(typed, CommandNames(*inner))) {
      meant.push_back(StrCat(PathOf(*inner), " ", *name));
    }
  }
  return meant;
}

std::string UnknownCommand(const CLI::App& group, const std::string& typed) {
  const std::string start = StrCat(CheckNotAUrl(typed).ok() ? Quoted(typed) : "a URL",
                                   " is not a command of `", PathOf(group), "`. ");
  const std::vector<std::string> meant = MeantCommands(group, typed);
  return meant.empty() ? StrCat(start, "It has ", absl::StrJoin(CommandNames(group), ", "), ".")
                       : StrCat(start, "Did you mean `", absl::StrJoin(meant, "` or `"), "`?");
}

// `command` was given the flag, and `last` is the last command on the line.
std::string UnknownFlag(const CLI::App& command, const CLI::App& last, const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  if (absl::c_linear_search(FlagNames(last), flag)) {
    return StrCat(flag, " goes after the command, as in `", PathOf(last), " ", flag, "`.");
  }
  const std::string start = StrCat("`", PathOf(command), "` has no flag ", flag, ".");
  if (flag == "--key") return start + " Set PLAYVANE_KEY, or give --key-file.";
  const std::optional<std::string> meant = MeantName(flag, FlagNames(last));
  return meant ? StrCat(start, " Did you mean ", *meant, "?") : start;
}

bool LooksLikeAFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && word != "--";
}

// The parser's words are "--status: lve not in {live,ended}".
std::string MeantValue(absl::string_view message) {
  const std::vector<std::string> parts = absl::StrSplit(message, " not in {");
  if (parts.size() != 2 || !absl::StrContains(parts[0], ": ")) return "";
  const std::string question =
      DidYouMean(parts[0].substr(parts[0].find(": ") + 2),
                 absl::StrSplit(parts[1], absl::ByAnyChar(",}"), absl::SkipEmpty()));
  return question.empty() ? "" : "." + question;
}

// A word that the parser could not place is the likely cause of whatever it then found missing.
std::string CauseOf(const std::vector<const CLI::App*>& commands, const CLI::Error& error) {
  const CLI::App& last = *commands.back();
  for (const CLI::App* command : commands) {
    const std::vector<std::string> strays = command->remaining();
    if (strays.empty()) continue;
    if (!LooksLikeAFlag(strays[0]) && !CommandsOf(*command).empty()) {
      return UnknownCommand(*command, strays[0]);
    }
    const auto flag = absl::c_find_if(strays, LooksLikeAFlag);
    if (flag != strays.end()) return UnknownFlag(*command, last, *flag);
  }
  const bool may_name_a_game = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                               absl::c_linear_search(FlagNames(last), "--game") &&
                               last.count("--game") == 0 &&
                               last.get_option_no_throw("GAME") == nullptr;
  return StrCat(error.what(), MeantValue(error.what()),
                may_name_a_game ? ". To name a game, give --game." : "");
}

absl::Status PrintHelp(const CLI::App& group, const std::vector<std::string>& words) {
  const CLI::App* command = &group;
  for (const std::string& word : words) {
    if (CommandsOf(*command).empty()) break;
    if (!absl::c_linear_search(CommandNames(*command), word)) {
      return absl::InvalidArgumentError(UnknownCommand(*command, word));
    }
    command = command->get_subcommand(word);
  }
  std::cout << HelpOf(*command);
  return absl::OkStatus();
}

}  // namespace

void AddHelpCommands(CLI::App& app) {
  if (CommandsOf(app).empty()) return;
  for (CLI::App* command : app.get_subcommands(/*filter=*/nullptr)) AddHelpCommands(*command);
  const auto words = std::make_shared<std::vector<std::string>>();
  AddCommand(app, "help", "Describe a command and its flags",
             [&app, words] { return PrintHelp(app, *words); })
      ->add_option("COMMAND", *words, "The command's words")
      ->default_str("");
}

std::string UsageError(const CLI::App& root, const CLI::Error& error,
                       const std::vector<std::string>& arguments) {
  std::vector<const CLI::App*> commands = {&root};
  while (!commands.back()->get_subcommands().empty()) {
    commands.push_back(commands.back()->get_subcommands().front());
  }
  const CLI::App& last = *commands.back();
  if (!CommandsOf(last).empty() && root.remaining_size(/*recurse=*/true) == 0) return HelpOf(last);

  std::string cause = CauseOf(commands, error);
  // The cause may quote an argument, and a URL may hold a password.
  for (const std::string& argument : arguments) {
    if (!CheckNotAUrl(argument).ok()) absl::StrReplaceAll({{argument, "URL"}}, &cause);
  }
  return PrintableLines(StrCat("playvane: ", cause, "\nSee `playvane help",
                               PathOf(last).substr(root.get_name().size()), "`.\n"));
}

}  // namespace playvane
