#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <random>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/printable.h"
#include "base/text/csv_cell.h"
#include "base/text/csv_parser.h"
#include "client/logs/action_log.h"
#include "client/replay/game_setup.h"
#include "client/replay/ops_caller.h"
#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "playvane/v1/ops_service.pb.h"
#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr char kOddPlayer[] = "=1+1,\"\x1b[2J\u009b\n\u00e9;=3+3\x7f\u061c ";

// Bidirectional controls, as bytes, which no compiler or editor acts on.
constexpr std::array<char, 7> kReordering = {'\xe2', '\x80', '\xae', '\xe2', '\x81', '\xa6', 0};

// Output whose only text outside printable ASCII is line breaks and the letter in kOddPlayer.
MATCHER(IsSafeToShow, "") {
  return std::ranges::all_of(absl::StrReplaceAll(arg, {{"\u00e9", ""}, {"\ufffd", ""}}),
                             [](char c) { return c == '\n' || absl::ascii_isprint(c); });
}

TEST_F(ConsoleTest, NightlyPullsReplayIntoTheSameEventsAndModels) {
  Define("g");
  const auto pull = [&](const std::string& night) {
    Checkpoint();
    for (const std::string format : {"csv", "jsonl"}) {
      Out({"export", "events", "--game", "g", "--format", format, "--out",
           files_.Path(night + format), "--cursor-file", files_.Path(format)});
    }
  };
  Play(kOddPlayer);
  pull("1");
  Send(kOddPlayer, "z", Turns("read", 7));
  pull("2");
  pull("3");
  EXPECT_EQ(std::ranges::count(files_.Read("2jsonl"), '\n'), 14);
  EXPECT_EQ(files_.Read("3jsonl"), "");
  EXPECT_THAT(files_.Read("1csv"), AllOf(HasSubstr(R"("'json:""=1+1)"), HasSubstr("\"'@hall \""),
                                         HasSubstr("treatment")));

  for (const std::string format : {"csv", "jsonl"}) {
    Define(format);
    EXPECT_THAT(Try({"replay", files_.Path("2" + format), "--game", format}).err,
                HasSubstr("replay the earlier exports first"));
    Out({"replay", files_.Path("1" + format), "--game", format});
    EXPECT_THAT(Out({"replay", files_.Path("2" + format), "--game", format}),
                HasSubstr("14 accepted"));
    const std::string joined =
        files_.Write("joined", files_.Read("2" + format) + files_.Read("1" + format));
    EXPECT_THAT(Out({"replay", joined, "--game", format}), HasSubstr(" 0 accepted"));
    for (const char* session : {"z", "007"}) {
      EXPECT_EQ(Held(format, kOddPlayer, session), Held("g", kOddPlayer, session));
    }
  }
}

TEST_F(ConsoleTest, PlotEventsAreExportedWholeAndReadBack) {
  const std::string story = R"(story { plot_points { id: '=a' } plot_points { id: 'b' ending: true }
      own_features: ['x', 'y'] weights { key: 'x' value: 1 } weights { key: 'y' value: 1 } })";
  Define("g", story);
  v1::Event plot;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(play_time_ms: 4 plot { id: '=a' manager_action: 'say "\n' restart: true
           features { key: 'y' value: 0.30000000000000004 } features { key: 'x' value: 0 }
           alternatives { id: 'b' features { key: 'x' value: 1 } } })",
      &plot));
  Send("p", "s", Turns("talk", 2));
  Send("p", "s", {plot});
  Checkpoint();
  for (const std::string format : {"csv", "jsonl"}) {
    const std::string rows = Out({"export", "events", "--game", "g", "--format", format});
    const std::string twice = files_.Write(format, rows + rows);
    Define(format, story);
    EXPECT_THAT(Out({"replay", twice, "--game", format}), HasSubstr(" 5 accepted"));
    EXPECT_EQ(Held(format, "p", "s"), Held("g", "p", "s"));
    const ProcessResult analyzed = RunPlayvane({"analyze", twice});
    EXPECT_EQ(analyzed.exit_code, 0) << analyzed.err;
  }
  EXPECT_THAT(files_.Read("jsonl"),
              AllOf(HasSubstr(R"("kind":"plot")"), HasSubstr(R"("details":null)"),
                    HasSubstr(R"("features":{"x":0,"y":0.30000000000000004},"id":"=a")")));
}

TEST_F(ConsoleTest, AFailedPullMovesNoCursorAndReplacesNoFile) {
  Define("g");
  Play("p");
  Checkpoint();
  const std::string cursor = files_.Path("cursor");
  const auto pull = [&](const std::string& kind, const std::string& out) {
    return Try({"export", kind, "--cursor-file", cursor, "--out", files_.Path(out)}).err;
  };
  EXPECT_THAT(pull("models", "missing/out"), HasSubstr("cannot write"));
  files_.Write("old", "kept");
  EXPECT_THAT(pull("models", "old"), HasSubstr("exists"));
  EXPECT_EQ(files_.Read("old"), "kept");
  EXPECT_FALSE(std::filesystem::exists(cursor));

  EXPECT_EQ(pull("models", "new"), "");
  EXPECT_THAT(files_.Read("new"), HasSubstr(R"("p","treatment","watching","read")"));
  EXPECT_THAT(pull("shifts", "other"), HasSubstr("is not a cursor for the shifts"));
  EXPECT_THAT(Out({"export", "shifts", "--format", "jsonl"}),
              HasSubstr(R"("outcome":"confirmed","from_type":"talk","to_type":"read")"));
}

TEST_F(ConsoleTest, ListsFilterAndKeepUsersTextFromTheTerminal) {
  Define("g");
  Play(kOddPlayer);
  Send("plain", "s", Turns("talk", 5));
  Checkpoint();
  for (std::vector<std::string> command :
       std::vector<std::vector<std::string>>{{"sessions"},
                                             {"shifts"},
                                             {"shifts", "--follow", "--limit", "1"},
                                             {"player"},
                                             {"player", kOddPlayer}}) {
    const auto safe = AllOf(HasSubstr("=1+1"), IsSafeToShow());
    EXPECT_THAT(Out(command), safe);
    command.emplace_back("--json");
    EXPECT_THAT(Out(command), safe);
  }
  EXPECT_THAT(Out({"sessions", "--status", "ended"}),
              AllOf(HasSubstr(" 007 "), Not(HasSubstr("plain"))));
  EXPECT_THAT(Out({"sessions", "--limit", "1"}), HasSubstr("Raise --limit"));
  EXPECT_EQ(Out({"sessions", "--until", "2001-01-01"}), "Sessions: none\n");
  EXPECT_THAT(Out({"shifts", "--outcome", "confirmed", "--type", "read", "--since", "48h"}),
              HasSubstr("@hall"));
  EXPECT_EQ(Out({"shifts", "--outcome", "open,dismissed"}), "Shifts: none\n");
  EXPECT_THAT(Out({"player", "--favorite", "talk"}),
              AllOf(HasSubstr("plain"), Not(HasSubstr("=1+1"))));
  EXPECT_THAT(
      Out({"game", "summary"}),
      AllOf(HasSubstr("talk  read  1\n"), testing::ContainsRegex("SHIFTED PLAYERS[A-Z ]+\n  1 ")));
  EXPECT_THAT(Try({"shifts", "--since", "soon"}).err, HasSubstr("--since \"soon\" is not a date"));
}

TEST_F(ConsoleTest, NoExportReportOrErrorDrivesATerminal) {
  const std::string odd = absl::StrCat(kOddPlayer, kReordering.data(), "end");
  Define("g");
  Play(odd);
  std::vector<v1::Event> events = Turns(odd, 1);
  events[0].mutable_scene()->add_available(odd);
  (*events.emplace(events.begin())->mutable_start()->mutable_labels())["build"] = odd;
  events.emplace_back().mutable_metric()->set_name(odd);
  Send(odd, odd, events);
  Checkpoint();
  const auto safe = AllOf(HasSubstr("=1+1"), IsSafeToShow());
  for (const std::string kind : {"models", "shifts", "events"}) {
    for (const std::string format : {"csv", "jsonl"}) {
      const std::string rows = Out({"export", kind, "--format", format});
      EXPECT_THAT(rows, safe);
      if (format == "csv") files_.Write("rows", rows);
    }
  }
  EXPECT_THAT(files_.Read("rows"), Not(HasSubstr(";")));
  EXPECT_THAT(Out({"game", "summary", "--by-day"}), safe);
  EXPECT_THAT(Out({"privacy", "export", odd}), safe);
  const std::string rows = files_.Path("rows");
  EXPECT_THAT(RunPlayvane({"analyze", rows}).out, safe);
  EXPECT_THAT(RunPlayvane({"analyze", rows, "--json"}).out, safe);
  Define("copy");
  EXPECT_THAT(Out({"replay", rows, "--game", "copy"}), safe);
  EXPECT_EQ(Held("copy", odd, odd), Held("g", odd, odd));

  EXPECT_THAT(Try({"game", "put", odd + "\xff"}).err, safe);
  EXPECT_THAT(Try({"sessions", odd + "\xff"}).err, safe);
}

TEST_F(ConsoleTest, NoCommandReplacesADefinitionAsASideEffect) {
  const std::string log = files_.Write("log.csv", "player,action\np,talk\np,read\n");
  const std::map<std::string, std::vector<std::string>> commands = {
      {"adventure", {"play", "--bot", "magic", "--turns", "2"}},
      {"demo-town", {"demo"}},
      {"log", {"replay", log, "--game", "log"}}};
  for (const auto& [game, command] : commands) {
    Out(command);
    const std::vector<std::string> show = {"game", "show", "--game", game};
    Out({"game", "put", files_.Write("edit", Out(show) + "rollout { holdout: 0.125 }")});
    Out(command);
    EXPECT_THAT(Out(show), HasSubstr("holdout: 0.125")) << game;
  }
  const std::string printed = files_.Write("printed", Out({"play", "--print-game"}));
  EXPECT_THAT(Out({"game", "put", printed, "--dry-run"}), HasSubstr("holdout"));

  Out({"demo", "--define", "town"});
  Out({"demo", "--define", "town"});
  EXPECT_THAT(Try({"demo", "--define", "log"}).err, HasSubstr("with another definition"));
  EXPECT_THAT(Out({"game", "show", "--game", "log"}), HasSubstr("holdout: 0.125"));
  Define("adventure");
  EXPECT_THAT(Try(commands.at("adventure")).err, HasSubstr("another game called \"adventure\""));
}

TEST_F(ConsoleTest, AGameThatIsCreatedMeanwhileIsNotReplaced) {
  OpsCaller ops(server_.grpc_address(), kConsolePatience);
  const absl::StatusOr<ServedGame> served = DefineGameIfAbsent(ops, "g", [&] {
    Define("g", "rollout { holdout: 0.25 }");
    v1::Game late;
    late.set_id("g");
    for (const char* type : {"sing", "dance"}) late.add_action_types(type);
    return late;
  });
  ASSERT_TRUE(served.ok()) << served.status();
  EXPECT_FALSE(served->created);
  EXPECT_EQ(served->game.rollout().holdout(), 0.25);
}

TEST_F(ConsoleTest, DeletesManyPlayersAndReportsEachInOrder) {
  Define("g");
  std::vector<std::string> command = {"privacy", "delete", "--game", "g", std::string(5000, 'x')};
  for (int i = 0; i < 450; ++i) command.push_back(absl::StrCat("p", i));
  command.emplace_back("p0");
  for (const char* player : {"p0", "p449", "kept"}) Send(player, "s", Turns("talk", 1));

  const ProcessResult result = Try(command);
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("only 450 of 451 players succeeded"));
  const std::vector<std::string> lines = absl::StrSplit(result.out, '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), 451);
  EXPECT_THAT(lines[0], HasSubstr("failed: "));
  for (int i = 0; i < 450; ++i) {
    const char* words = i == 0 || i == 449 ? "\" is deleted" : "\" had nothing stored";
    EXPECT_THAT(lines[i + 1], HasSubstr(absl::StrCat("\"p", i, words)));
  }
  EXPECT_THAT(Out({"player"}), AllOf(HasSubstr("kept"), Not(HasSubstr("p449"))));

  command[3] = "unknown";
  command.erase(command.begin() + 4);
  EXPECT_THAT(Try(command).out,
              AllOf(HasSubstr("\"p0\" failed"), HasSubstr("\"p449\" was not tried")));
}

TEST_F(ConsoleTest, FollowsShiftsAsTheyEnd) {
  Define("g");
  ChildProcess follower(
      PlayvaneCommand({"shifts", "--follow", "--limit", "1", "--outcome", "confirmed", "--player",
                       "b", "--server", server_.grpc_address()}));
  Play("a");
  Play("b");
  const ProcessResult result = follower.Wait();
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("  b  "), HasSubstr("confirmed"), Not(HasSubstr("  a  "))));
}

TEST_F(ConsoleTest, ShowsADefinitionThatPutAccepts) {
  EXPECT_THAT(Try({"game", "show"}).err, HasSubstr("has no games"));
  Define("g", "rollout { holdout: 0.25 } bandit { cool_down: 0 }");
  for (const std::string& shown : {Out({"game", "show"}), Out({"game", "show", "--json"})}) {
    EXPECT_THAT(Out({"game", "put", files_.Write("shown", shown)}), HasSubstr("revision 1."));
  }
  EXPECT_THAT(Out({"game", "list"}), HasSubstr("25.0%"));
  Define("h");
  EXPECT_THAT(Try({"sessions"}).err, HasSubstr(R"(choose with --game: "g" "h")"));
}

TEST_F(ConsoleTest, TriesPutsListsAndRollsBackAPatch) {
  Define("g");
  const std::string patch =
      files_.Write("patch", Out({"game", "show"}) + R"(action_types: "sing\033[2J")");
  const auto shows_the_change = AllOf(HasSubstr("actionTypes[sing"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(Out({"game", "put", patch, "--dry-run"}),
              AllOf(shows_the_change, HasSubstr("revision 1. Nothing was stored.")));
  EXPECT_THAT(Out({"game", "put", patch, "--expect-revision", "1"}),
              AllOf(shows_the_change, HasSubstr("revision 2.")));
  EXPECT_THAT(Try({"game", "put", patch, "--expect-revision", "1"}).err,
              HasSubstr("is at revision 2, and revision 1 was expected"));
  EXPECT_NE(Try({"game", "put", patch, "--expect-revision", ""}).exit_code, 0);
  EXPECT_THAT(Out({"game", "revisions"}), shows_the_change);
  EXPECT_THAT(Try({"game", "rollback"}).err, HasSubstr("give --revision"));
  EXPECT_THAT(Out({"game", "rollback", "--revision", "1"}), HasSubstr("revision 3."));
  EXPECT_EQ(Out({"game", "show"}), Out({"game", "show", "--revision", "1"}));
  EXPECT_THAT(Out({"game", "show", "--revision", "2"}), HasSubstr("sing"));
}

TEST_F(ConsoleTest, FiltersByLabelAndHidesTestPlayers) {
  Define("g");
  for (const std::string build : {"1", "2"}) {
    v1::Event start;
    (*start.mutable_start()->mutable_labels())["build"] = build;
    Send("on-" + build, "s", {start});
  }
  EXPECT_THAT(Try({"tester", "reset", "on-1"}).err, HasSubstr("not a test player"));
  EXPECT_THAT(Out({"tester", "mark", "qa-1"}), HasSubstr("Test player \"qa-1\""));
  EXPECT_THAT(Out({"tester", "force-recovery", "qa-1"}), HasSubstr("recovering"));
  EXPECT_THAT(Out({"tester", "reset", "qa-1"}), HasSubstr("learning"));
  Checkpoint();
  EXPECT_THAT(Out({"sessions", "--label", "build=2"}),
              AllOf(HasSubstr("on-2"), HasSubstr("build=2"), Not(HasSubstr("on-1"))));
  EXPECT_THAT(Try({"shifts", "--label", "build"}).err, HasSubstr("NAME=VALUE"));
  EXPECT_THAT(Out({"player"}), Not(HasSubstr("qa-1")));
  EXPECT_THAT(Out({"player", "--include-test"}), HasSubstr("qa-1"));
  EXPECT_THAT(Out({"game", "summary", "--label", "build=2"}),
              AllOf(HasSubstr("Game g, with build=2"), HasSubstr("Probing now")));
}

TEST_F(ConsoleTest, TheSdkSaysWhatItWouldHavePlaced) {
  Define("g", "bandit { policy: POLICY_KIND_ONE_OF_EACH run_to_budget: true }");
  Send("p", "s", Turns("talk", 150));
  Send("p", "s", Turns("read", 30));
  sdk::Client client(
      {.server = server_.grpc_address(), .game = "g", .answer_timeout = kConsolePatience});
  for (const auto& [rollout, reason] : {std::pair("shadow: true", sdk::Reason::kShadow),
                                        std::pair("holdout: 1", sdk::Reason::kHoldout)}) {
    Define("g",
           absl::StrCat("bandit { policy: POLICY_KIND_ONE_OF_EACH run_to_budget: true } rollout {",
                        rollout, "}"));
    client.Decide(client.StartSession("p"), "hall", {"move"});
    const sdk::Decision decision = client.Poll(kConsolePatience).decisions.at(0);
    EXPECT_EQ(decision.reason, reason);
    EXPECT_TRUE(decision.place.empty());
    EXPECT_EQ(decision.would_place.size(), 2);
  }
}

TEST(ExportedLogTest, NamesTheLineAndFieldOfABadRow) {
  const std::string good =
      R"({"player_id":"p","session_id":"s","seq":1,"order":0,"receive_time":"","kind":"scene","placed":[]})"
      "\n";
  std::istringstream input(good + absl::StrReplaceAll(good, {{"[]", "[1]"}}) +
                           absl::StrReplaceAll(good, {{":1", ":-1"}}) + good.substr(0, 20));
  const absl::StatusOr<ActionLog> log = ReadActionLog(input, {});
  ASSERT_TRUE(log.ok()) << log.status();
  EXPECT_THAT(log->bad_row_examples,
              testing::ElementsAre("line 2: the placed is not a JSON list of strings",
                                   "line 3: the seq \"-1\" is not a whole number",
                                   "line 4: it is not a JSON object"));
}

TEST(ExportedLogTest, ReadsAnExportThatAWarehouseSavedAgain) {
  std::istringstream input(absl::AsciiStrToUpper(absl::StrJoin(kEventFields, ";")) +
                           "\r\np;s;holdout;10.0;12;;action;talk\r\n");
  const absl::StatusOr<ActionLog> log = ReadActionLog(input, {});
  ASSERT_TRUE(log.ok()) << log.status();
  EXPECT_EQ(log->exported.at(0).seq, 10);
  EXPECT_THAT(log->types, testing::ElementsAre("talk"));
}

TEST(ExportedLogTest, ReadsExportsWithAndWithoutDetailsJoinedInEitherOrder) {
  const std::string header =
      "player_id,session_id,group,seq,order,receive_time,kind,type,distraction,location,available,"
      "placed,play_time_ms,client_time_ms,rejected,lost";
  const std::string older = header + "\np,s,,1,0,,action,talk,,,,,,,,\n";
  const std::string newer = header + ",details\n" +
                            R"(p,s,,2,1,,plot,,,,,,,,,,"{""plot"":{""id"":""a""}}")"
                            "\n";
  for (const std::string& text : {older + newer + older, newer + older + newer}) {
    std::istringstream input(text);
    const absl::StatusOr<ActionLog> log = ReadActionLog(input, {});
    ASSERT_TRUE(log.ok()) << log.status();
    EXPECT_THAT(log->bad_row_examples, testing::IsEmpty());
    ASSERT_EQ(log->exported.size(), 2);
    v1::Event event;
    ASSERT_TRUE(event.ParseFromString(log->exported[1].wire));
    EXPECT_EQ(event.plot().id(), "a");
  }
}

TEST(ExportedLogTest, RefusesDetailsThatItCannotKeepWhole) {
  const auto fault = [](const std::string& rest) {
    const std::string row = R"({"player_id":"p","session_id":"s","seq":1,"order":0,)" + rest + "}";
    return std::string(ParseExportLine(row).status().message());
  };
  EXPECT_THAT(fault(R"("kind":"plot")"), HasSubstr("name no plot point"));
  EXPECT_THAT(fault(R"("kind":"play_time_ms")"), HasSubstr("plot, "));
  EXPECT_THAT(fault(R"("kind":"end","details":{"plot":{"id":"a"}})"), HasSubstr("not those of"));
  EXPECT_THAT(fault(R"("kind":"plot","details":{"plot":{"id":"a","mood":1}})"), HasSubstr("mood"));
}

TEST(ExportedLogTest, AnyTextSurvivesACellAndIsNoFormula) {
  std::mt19937 random(1);
  const std::vector<std::string> alphabet = {
      "=",  "+",    "-",      "@",     "'",      " ",    "\t",
      "\r", "\n",   "\"",     ",",     "a",      ";",    ";",
      "\\", "\x1b", "\u009b", "json:", "'json:", {'\0'}, kReordering.data()};
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (size_t left = 1 + random() % 5; left > 0; --left)
      text += alphabet[random() % alphabet.size()];
    const std::string written = CsvTextCell(text);
    SCOPED_TRACE(written);
    std::string cell;
    CsvParser parser(
        ',', 1, [&](auto cells, uint64_t /*line*/) { cell = cells[0]; }, /*exact=*/true);
    ASSERT_TRUE(parser.Feed(written + "\n").ok());
    EXPECT_EQ(CsvCellText(cell), text);
    EXPECT_THAT(written, IsSafeToShow());
    EXPECT_NE(cell.find_first_of("=+-@ "), 0);
    // Where semicolons separate, the quotes are ignored.
    const std::vector<std::string> fields = absl::StrSplit(written, absl::ByAnyChar(";\t\r\n"));
    for (size_t i = 1; i < fields.size(); ++i) EXPECT_NE(fields[i].find_first_of("=+-@ \""), 0);
  }
}

TEST(ExportedLogTest, ReadsTheCellsOfVersion012) {
  for (const std::string text : {"a;=3+3", "a\tb\n\x1b", "json:\"a\"", "a\\u001b"}) {
    EXPECT_EQ(CsvCellText(text), text);
  }
  EXPECT_EQ(CsvCellText("'=1;'=2"), "=1;'=2");
  EXPECT_EQ(CsvCellText("''json:\"a\""), "'json:\"a\"");
  EXPECT_EQ(CsvCellText("'json:\"a"), std::nullopt);
}

TEST(PrintableTest, EscapesEveryControlAndKeepsOtherText) {
  EXPECT_EQ(Printable(kReordering.data()), R"(\342\200\256\342\201\246)");
  EXPECT_EQ(Printable(std::string("\0\t\x7f\u0085\u2028", 8)), R"(\000\t\177\302\205\342\200\250)");
  // A lone C1 byte, an overlong ESC and a sequence that is cut short.
  EXPECT_EQ(Printable("\x9b|\xc0\x9b|\xe2\x80"), "\ufffd|\ufffd\ufffd|\ufffd\ufffd");
  const std::string plain = "\u00e9 \u05d0 \u6f22 \U0001f469\u200d\U0001f4bb \"'\\";
  EXPECT_EQ(Printable(plain), plain);
}

}  // namespace
}  // namespace playvane
