// What a newcomer types: help, slips, and the errors that they get.
#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Words = std::vector<std::string>;

TEST(UsageTest, HelpIsACommandAtEveryLevel) {
  for (const Words& command :
       {Words{}, {"shifts"}, {"game"}, {"game", "show"}, {"privacy", "delete"}, {"lab", "swap"}}) {
    Words flagged = command;
    flagged.emplace_back("--help");
    Words asked = command;
    asked.insert(asked.begin(), "help");
    const ProcessResult help = RunPlayvane(asked);
    EXPECT_EQ(help.exit_code, 0) << help.err;
    EXPECT_THAT(help.out, HasSubstr("Usage: playvane "));
    EXPECT_EQ(help.out, RunPlayvane(flagged).out);
  }
  EXPECT_EQ(RunPlayvane({"game", "help", "put"}).out, RunPlayvane({"game", "put", "-h"}).out);
  const ProcessResult bare = RunPlayvane({"game"});
  EXPECT_NE(bare.exit_code, 0);
  EXPECT_EQ(bare.err, RunPlayvane({"help", "game"}).out);
}

TEST(UsageTest, ASlipIsAnErrorThatSaysWhatWasMeant) {
  const std::vector<std::pair<Words, std::string>> slips = {
      {{"sesions"}, "Did you mean `playvane sessions`?"},
      {{"help", "shfits"}, "Did you mean `playvane shifts`?"},
      {{"game", "sumary", "--json"}, "Did you mean `playvane game summary`?"},
      {{"summary"}, "Did you mean `playvane game summary`?"},
      {{"version"}, "Did you mean `playvane --version`?"},
      {{"game", "town"}, "It has put, "},
      {{"shifts", "--sinse=7d"}, "has no flag --sinse. Did you mean --since?"},
      {{"players", "--losing"}, "Did you mean --losing-interest?"},
      {{"keys", "create", "--rol", "game"}, "Did you mean --role?"},
      {{"sessions", "--status", "lve"}, "Did you mean \"live\"?"},
      {{"export", "event"}, "Did you mean \"events\"?"},
      {{"--json", "games"}, "--json goes after the command, as in `playvane games --json`"},
      {{"player", "ann", "town"}, "To name a game, give --game"},
      {{"players", "--style", "read"}, "given by its number. `playvane styles` lists"},
      {{"shifts", "--to-style", "-1"}, "--to-style: a style is a kind of player"},
      {{"game", "show", "a", "--game", "b"}, "excludes"},
      {{"player", "p", "--style", "1"}, "excludes"},
      {{"game", "put"}, "See `playvane help game put`"}};
  for (const auto& [words, advice] : slips) {
    const ProcessResult result = RunPlayvane(words);
    EXPECT_NE(result.exit_code, 0) << advice;
    EXPECT_THAT(result.err, HasSubstr(advice));
  }
}

TEST(UsageTest, AnErrorRepeatsNoSecret) {
  EXPECT_THAT(RunPlayvane({"games", "--key=sesame"}).err,
              AllOf(HasSubstr("PLAYVANE_KEY"), Not(HasSubstr("sesame"))));
  const std::string url = "postgres://me:sesame@127.0.0.1:1/" + std::string(200, 'x');
  for (const Words& words :
       {Words{url}, {"help", url}, {"games", url}, {"players", url}, {"games", "--server", url}}) {
    EXPECT_THAT(RunPlayvane(words).err, AllOf(HasSubstr("URL"), Not(HasSubstr("sesame"))));
  }
}

TEST_F(ConsoleTest, EveryGameCommandTakesTheGameAsAnArgument) {
  Define("g");
  Define("town");
  Define("town", "rollout { holdout: 0.25 }");
  for (const char* command : {"show", "revisions", "summary"}) {
    EXPECT_EQ(Out({"game", command, "town"}), Out({"game", command, "--game", "town"}));
    EXPECT_NE(Out({"game", command, "town"}), Out({"game", command, "g"}));
  }
  const std::string sheet = files_.Write("sheet.csv", "id,type\nmap,read\n");
  const auto with = [](Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  for (const Words& command : {Words{"players"},
                               {"sessions"},
                               {"shifts"},
                               {"styles"},
                               {"export", "models"},
                               {"game", "export", "distractions"},
                               {"game", "import", "distractions", sheet, "--dry-run"}}) {
    EXPECT_EQ(Out(with(command, {"town"})), Out(with(command, {"--game", "town"})));
    EXPECT_THAT(Try(with(command, {"nowhere"})).err, HasSubstr("nowhere"));
  }
  EXPECT_THAT(Out({"game", "rollback", "town", "--revision", "1"}), HasSubstr("revision 3."));
  EXPECT_THAT(Out({"games"}), AllOf(HasSubstr("town"), Out({"game", "list"})));
}

TEST_F(ConsoleTest, AMistypedGameIsNamedByEveryCommand) {
  EXPECT_THAT(Try({"game", "show", "town"}).err, HasSubstr("define it with `playvane game put"));
  Define("town");
  for (Words command : {Words{"game", "summary"},
                        {"players"},
                        {"player", "p"},
                        {"styles"},
                        {"sessions", "--player", "p"},
                        {"shifts", "--follow"},
                        {"export", "events"},
                        {"tester", "mark", "p"},
                        {"link", "a", "b"},
                        {"privacy", "export", "p"},
                        {"privacy", "delete", "p"}}) {
    command.insert(command.end(), {"--game", "twon"});
    const ProcessResult result = Try(command);
    EXPECT_EQ(result.exit_code, 1) << command[0];
    EXPECT_THAT(result.err, HasSubstr("there is no game \"twon\". Did you mean \"town\"?"));
  }
}

TEST_F(ConsoleTest, AMistypedTypeIsAnErrorAndAFormerOneIsNot) {
  Define("g", "neutral_types: 'move'");
  Play("p");
  for (const Words& command : {Words{"shifts", "--type", "raed"},
                               {"shifts", "--follow", "--to", "Read"},
                               {"shifts", "--from", "read "},
                               {"players", "--favorite", "reads"}}) {
    const ProcessResult result = Try(command);
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("Did you mean \"read\"?"));
  }
  EXPECT_THAT(Try({"shifts", "--type", "fish"}).err, HasSubstr(R"(types are "talk", "read")"));
  EXPECT_THAT(Try({"shifts", "--type", "move"}).err, HasSubstr("is a neutral type"));

  Out({"game", "put", files_.Write("next", R"(id: 'g' action_types: ['chat', 'sing']
      type_aliases { key: 'talk' value: 'chat' })")});
  for (const char* type : {"read", "talk", "chat"}) {
    EXPECT_THAT(Out({"shifts", "--type", type}), HasSubstr("confirmed")) << type;
  }
  EXPECT_EQ(Out({"shifts", "--type", "sing"}), "Shifts: none\n");
}

TEST_F(ConsoleTest, TheServersErrorsNameCommandsAndFlags) {
  Define("g");
  Send("p", "s", Turns("talk", 1));
  Send("gone", "s", Turns("talk", 1));
  Out({"privacy", "delete", "gone"});
  const std::vector<std::pair<Words, std::string>> refusals = {
      {{"keys", "revoke", "k"}, "no key has that id: `playvane keys list` shows them"},
      {{"keys", "create", "--role", "admin", "--name", std::string(5000, 'n')}, "--name is longer"},
      {{"tester", "reset", "p"}, "this is not a test player: run `playvane tester mark` first"},
      {{"link", "p", "p"}, "the guest's id and the account's are the same"},
      {{"link", "gone", "p"}, "the guest's id is of a player who was deleted"},
      {{"tester", "mark", ""}, "the player's id is missing"},
      {{"game", "show", "--revision", "9"}, "the game has no revision 9"}};
  for (const auto& [words, text] : refusals) {
    EXPECT_THAT(Try(words).err, testing::StartsWith("playvane: " + text));
  }
}

}  // namespace
}  // namespace playvane
