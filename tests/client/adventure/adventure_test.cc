#include "client/adventure/adventure.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "client/adventure/definition.h"
#include "client/adventure/play.h"
#include "client/adventure/screens.h"
#include "client/adventure/typist.h"
#include "client/replay/ops_caller.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"

namespace playvane::adventure {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Kind = Command::Kind;

const Content& World() {
  static const Content content = BuiltInContent().value();
  return content;
}

// The shortest way from `start` to each room that can be reached, as lines to type.
std::map<std::string, std::string> Routes(const Room& start) {
  std::map<std::string, std::string> routes = {{start.id, ""}};
  std::vector<const Room*> queue = {&start};
  for (size_t i = 0; i < queue.size(); ++i) {
    const Room& room = *queue[i];
    for (const std::string& exit : room.exits) {
      const Room* next = World().Beyond(room, exit);
      if (routes.emplace(next->id, routes[room.id] + exit + "\n").second) queue.push_back(next);
    }
  }
  return routes;
}

// One player of a game that is defined on `server`.
struct Sitting {
  Sitting(const TestServer& server, const std::string& player, bool study = false)
      : defined(DefineIfAbsent(World(), study, server.grpc_address())),
        client({.server = server.grpc_address(),
                .game = GameId(study),
                .answer_timeout = std::chrono::seconds(defined.ok() ? 30 : 1),
                .shutdown_timeout = std::chrono::milliseconds(10)}),
        link(client, player),
        game(World(), link, study) {}

  std::string Type(const std::string& lines) {
    std::istringstream in(lines);
    std::ostringstream out;
    Play(game, {}, in, out);
    return out.str();
  }

  void BotTurn(Typist& typist, const char* style) {
    game.Act(Parse(typist.NextLine(game, *StyleIndex(style)), World().styles, game.in_view()));
  }

  absl::Status defined;
  sdk::Client client;
  ServiceLink link;
  Adventure game;
};

TEST(AdventureContent, HasConnectedRoomsInFourRegionsAndLacksThreeStyles) {
  EXPECT_EQ(Routes(World().rooms.front()).size(), 36);
  std::map<std::string, int> regions;
  std::set<std::string> styles;
  for (const Room& room : World().rooms) {
    ++regions[room.region];
    for (const Thing& thing : room.things) styles.insert(thing.style);
  }
  EXPECT_EQ(regions.size(), 4);
  for (const auto& [name, rooms] : regions) EXPECT_EQ(rooms, 9) << name;
  EXPECT_THAT(styles, ElementsAre("combat", "diplomacy"));
}

TEST(AdventureContent, HasTwentyDistractionsOfEachStyle) {
  std::map<std::string, std::set<std::string>> ids;
  for (const Thing& thing : World().distractions) ids[thing.style].insert(thing.id);
  for (const char* style : kStyles) EXPECT_GE(ids[style].size(), 20) << style;
}

TEST(AdventureContent, NamesAMissingField) {
  EXPECT_THAT(std::string(ParseContent("{}", "{}").status().message()), HasSubstr("title"));
}

TEST(AdventureParser, ReachesEveryThingByVerbAndNameOrByNameAlone) {
  std::vector<Thing> things = World().distractions;
  for (const Room& room : World().rooms) {
    things.insert(things.end(), room.things.begin(), room.things.end());
  }
  for (const Thing& thing : things) {
    const std::vector<const Thing*> in_view = {&thing};
    for (const std::string& line : {thing.verb + " the " + thing.name, thing.name}) {
      EXPECT_EQ(Parse(line, World().styles, in_view).kind, Kind::kUse) << line;
    }
  }
}

TEST(AdventureParser, Forgives) {
  const Thing miller{.name = "old miller", .style = "diplomacy", .verb = "talk"};
  const Thing wolf{.name = "old wolf", .aliases = {"beast"}, .style = "combat", .verb = "fight"};
  const std::vector<const Thing*> in_view = {&miller, &wolf};
  const auto parse = [&](const std::string& line) { return Parse(line, World().styles, in_view); };
  for (const char* line : {"fight wolf", "  ATTACK the Old Wolf!", "att bea", "fihgt wlof", "wolff",
                           "2", "use 2", "hit", "slay old", "pick up wolf"}) {
    EXPECT_EQ(parse(line).kind, Kind::kUse) << line;
    EXPECT_EQ(parse(line).thing, 1) << line;
  }
  for (const char* line : {"n", "go north", "walk to the nroth", "nor"}) {
    EXPECT_EQ(parse(line).kind, Kind::kGo) << line;
    EXPECT_EQ(parse(line).text, "north") << line;
  }
  for (const char* line : {"", "old", "3", "xyzzy", "fight dragon", "quiet", "\xff\x1b[9J"}) {
    EXPECT_EQ(parse(line).kind, Kind::kUnclear) << line;
  }
  EXPECT_THAT(parse("fight miller").text, HasSubstr("talk old miller"));
  EXPECT_EQ(parse("cast a spell").kind, Kind::kAttempt);
  EXPECT_EQ(parse("?").kind, Kind::kHelp);
  EXPECT_EQ(parse("map" + std::string(kMaxLineBytes - 3, ' ')).kind, Kind::kMap);
  EXPECT_EQ(parse("map" + std::string(kMaxLineBytes - 2, ' ')).kind, Kind::kUnclear);
}

TEST(AdventurePlay, BothQuestsCanBeCompletedWithTheServerDown) {
  TestServer server;
  server.Stop();
  Sitting sitting(server, "p");
  ASSERT_EQ(World().quests.size(), 2);
  for (const Quest& quest : World().quests) {
    std::string screen;
    for (const QuestStep& step : quest.steps) {
      screen = sitting.Type(Routes(sitting.game.room()).at(step.room) + step.thing + "\n");
    }
    EXPECT_THAT(screen, HasSubstr(quest.name + " is complete"));
  }
  EXPECT_THAT(sitting.Type("map\nhelp\n"), HasSubstr("no answer from the server"));
}

// The story so far as the server has it.
v1::ManageStoryResponse StoryOnServer(const TestServer& server, Sitting& sitting,
                                      const std::string& player, bool study = false) {
  EXPECT_TRUE(sitting.client.Flush(std::chrono::seconds(60)));
  v1::ManageStoryRequest request;
  request.set_game(GameId(study));
  request.set_player_id(player);
  v1::ManageStoryResponse response;
  OpsCaller ops(server.grpc_address(), std::chrono::seconds(60));
  EXPECT_EQ(ops.Finish(ops.Start("GameService", "ManageStory", request), response),
            absl::OkStatus());
  return response;
}

std::string TakeStep(Sitting& sitting, const QuestStep& step) {
  return sitting.Type(Routes(sitting.game.room()).at(step.room) + step.thing + "\n");
}

TEST(AdventureStory, CarriesOutAndReportsWhatTheManagerAsks) {
  TestServer server;
  std::map<std::string, int> carried_out;
  for (int number = 0; number < 12; ++number) {
    const std::string player = std::to_string(number);
    Sitting sitting(server, player);
    ASSERT_TRUE(sitting.defined.ok()) << sitting.defined;
    const Plotline& plotline = sitting.game.plotline();
    std::string screens;
    for (int turn = number; !plotline.QuestsComplete(); ++turn) {
      const QuestStep& step = *plotline.Open()[turn % plotline.Open().size()];
      EXPECT_EQ(HintsScreen(sitting.game).find(step.thing) != std::string::npos,
                plotline.hinted(step));
      screens += TakeStep(sitting, step);
    }
    const v1::ManageStoryResponse story = StoryOnServer(server, sitting, player);
    ASSERT_EQ(story.steps_size(), 10);
    EXPECT_THAT(story.open(), testing::UnorderedElementsAre("stayed", "moved-on"));
    for (const Quest& quest : World().quests) {
      for (const QuestStep& step : quest.steps) {
        const auto reported = [&](const std::string& kind) {
          const bool found = std::ranges::count(story.steps(), kind + "-" + step.id,
                                                &v1::StoryStep::manager_action) > 0;
          carried_out[kind] += found;
          return found;
        };
        EXPECT_EQ(reported("hint"), plotline.hinted(step)) << step.id;
        EXPECT_EQ(reported("cause"), !step.cause.empty() && screens.find(step.cause.substr(
                                                                0, 30)) != std::string::npos)
            << step.id;
      }
    }
    EXPECT_THAT(TakeStep(sitting, World().endings[number % 2]), HasSubstr("The story is over"));
    EXPECT_EQ(StoryOnServer(server, sitting, player).steps_size(), 0);
  }
  EXPECT_GT(carried_out["hint"], 0);
  EXPECT_GT(carried_out["cause"], 0);
}

TEST(AdventureStory, ANewSittingRestartsItAndAStudyIsNotManaged) {
  TestServer server;
  for (const Quest& quest : World().quests) {
    Sitting sitting(server, "p", true);
    TakeStep(sitting, quest.steps[0]);
    const v1::ManageStoryResponse story = StoryOnServer(server, sitting, "p", true);
    ASSERT_EQ(story.steps_size(), 1);
    EXPECT_EQ(story.steps(0).plot_point(), quest.steps[0].id);
    EXPECT_EQ(story.steps(0).manager_action(), "");
  }
}

TEST(AdventureStory, AHintLeadsByAShortestWay) {
  for (const auto& [goal, route] : Routes(World().rooms.front())) {
    const Room* room = &World().rooms.front();
    for (auto moves = std::ranges::count(route, '\n'); moves > 0; --moves) {
      room = World().Beyond(*room, World().WayTo(*room, goal));
      ASSERT_NE(room, nullptr);
    }
    EXPECT_EQ(room->id, goal);
  }
}

TEST(AdventurePlay, CatchesUpAfterAnOutage) {
  TestServer server;
  Sitting sitting(server, "p");
  server.Stop();
  Sitting offline(server, "q");
  offline.Type("talk\ntalk\n");
  EXPECT_FALSE(offline.link.online());
  server.Start();
  ASSERT_TRUE(offline.client.Flush(std::chrono::seconds(60)));
  while (!offline.link.online()) offline.link.Refresh();
  offline.link.Refresh();
  EXPECT_EQ(offline.link.belief().action_count, 2);
}

// Plays `turns` turns. Of the rooms entered that lack `style` by themselves, returns the share to
// which the ranking added `style`.
double RankedShare(Sitting& sitting, Typist& typist, const char* playing, int turns,
                   const char* style) {
  const Adventure& game = sitting.game;
  int lacking = 0;
  int filled = 0;
  for (int turn = 0; turn < turns; ++turn) {
    sitting.BotTurn(typist, playing);
    if (game.turns().back().type != kMove) continue;
    if (std::ranges::count(game.room().things, style, &Thing::style) > 0) continue;
    ++lacking;
    filled += std::ranges::count(game.ranked(), style, &Thing::style) > 0;
  }
  EXPECT_GT(lacking, 0);
  return 1.0 * filled / lacking;
}

TEST(AdventurePlay, RoomsFollowEachChangeOfStyleWithTheDefaultAlarmBudget) {
  EXPECT_FALSE(Definition(World(), /*study=*/false).has_detector());
  TestServer server({.engine = {.background_fits = false}});
  Sitting sitting(server, "p");
  Typist typist(1);
  const char* before = "diplomacy";
  RankedShare(sitting, typist, before, 40, before);
  for (const char* style : {"crafting", "stealth", "combat", "magic"}) {
    SCOPED_TRACE(style);
    EXPECT_LT(RankedShare(sitting, typist, before, 30, style), 0.5);
    RankedShare(sitting, typist, style, 60, style);
    EXPECT_GT(RankedShare(sitting, typist, style, 30, style), 0.8);
    EXPECT_EQ(sitting.link.belief().favorite, style);
    before = style;
  }
}

TEST(AdventurePlay, ReportsTheContentThatWasShownAndTaken) {
  TestServer server;
  Sitting sitting(server, "p");
  ASSERT_EQ(sitting.game.ranked().size(), 1);
  const std::string id = sitting.game.ranked().front()->id;
  EXPECT_THAT(
      sitting.Type(std::to_string(sitting.game.in_view().size()) + "\n"),
      testing::AllOf(HasSubstr("chosen for this room"), testing::Not(HasSubstr("--print-game"))));
  EXPECT_THAT(
      RunPlayvane({"export", "events", "--format", "jsonl", "--server", server.grpc_address()}).out,
      testing::AllOf(HasSubstr(R"("content":[")" + id + R"("],"rank_token")"),
                     HasSubstr(R"("content":")" + id)));
}

TEST(AdventurePlay, ThePanelDoesNotPassThePopulationOffAsAPlayerInTheHoldout) {
  TestServer server;
  v1::PutGameRequest put;
  *put.mutable_game() = Definition(World(), /*study=*/false);
  put.mutable_game()->mutable_rollout()->set_holdout(1);
  v1::PutGameResponse response;
  ASSERT_EQ(
      OpsCaller(server.grpc_address(), std::chrono::seconds(60)).Call("PutGame", put, response),
      absl::OkStatus());
  EXPECT_THAT(PanelScreen(Sitting(server, "p").game), HasSubstr("you are in the holdout"));
}

TEST(AdventurePlay, ADefinitionWithoutContentIsKeptAndTheAdviceMendsIt) {
  TestServer server;
  v1::PutGameRequest put;
  *put.mutable_game() = Definition(World(), /*study=*/false);
  put.mutable_game()->clear_content();
  v1::PutGameResponse response;
  ASSERT_EQ(
      OpsCaller(server.grpc_address(), std::chrono::seconds(60)).Call("PutGame", put, response),
      absl::OkStatus());

  Sitting sitting(server, "p");
  EXPECT_THAT(sitting.Type(""), HasSubstr("playvane play --print-game > adventure.json"));
  std::set<std::string> styles;
  for (size_t room = 0; room < kStyles.size(); ++room) {
    for (const Thing* thing : sitting.game.in_view()) styles.insert(thing->style);
    sitting.Type(sitting.game.room().exits.front() + "\n");
  }
  EXPECT_THAT(styles, testing::UnorderedElementsAreArray(kStyles));
  EXPECT_EQ(sitting.link.belief().action_count, kStyles.size());

  const TempDir files;
  const std::string printed =
      files.Write("adventure.json", RunPlayvane({"play", "--print-game"}).out);
  const ProcessResult mended =
      RunPlayvane({"game", "put", printed, "--server", server.grpc_address()});
  ASSERT_EQ(mended.exit_code, 0) << mended.err;
  sitting.Type(sitting.game.room().exits.front() + "\n");
  EXPECT_EQ(sitting.game.ranked().size(), 1);
}

TEST(AdventureStudy, PlacesDistractionsFromTurn25AndEachIsUsedOnce) {
  TestServer server;
  Sitting sitting(server, "p", true);
  ASSERT_TRUE(sitting.defined.ok()) << sitting.defined;
  const Adventure& game = sitting.game;
  const auto is_distraction = [](const Thing* thing) { return !thing->id.empty(); };
  for (int turn = 1; turn <= kStudyDistractionTurn; ++turn) {
    EXPECT_TRUE(std::ranges::none_of(game.in_view(), is_distraction)) << turn;
    sitting.Type(game.room().exits.front() + "\n");
  }
  const Thing* last = game.in_view().back();
  ASSERT_TRUE(is_distraction(last));
  sitting.Type(std::to_string(game.in_view().size()) + "\n");
  EXPECT_EQ(game.turns().back().distraction, last->id);
  EXPECT_THAT(game.in_view(), testing::Not(testing::Contains(last)));
}

TEST(AdventureStudy, SavesPlotsAndATraceThatReplayReads) {
  const TempDir directory;
  const std::vector<std::string> command = {
      "play", "--study", "--bot", "diplomacy:crafting", "--out", directory.Path("out")};
  const ProcessResult played = RunPlayvane(command);
  ASSERT_EQ(played.exit_code, 0) << played.err;
  EXPECT_THAT(played.out, testing::ContainsRegex("prefer crafting[^>]*\n21> "));
  for (const char* from : {"0", "20", "25"}) {
    EXPECT_THAT(directory.Read(std::string("out/distance-from-") + from + ".svg"),
                HasSubstr("vs. crafting"));
  }
  TestServer server;
  const ProcessResult replayed = RunPlayvane({"replay", directory.Path("out/trace.csv"), "--server",
                                              server.grpc_address(), "--game", "trace"});
  EXPECT_EQ(replayed.exit_code, 0) << replayed.err;
  EXPECT_THAT(replayed.out, HasSubstr("75 rows"));

  EXPECT_THAT(RunPlayvane(command).err, HasSubstr("it exists"));
}

TEST(AdventureCommand, NamesTheStylesThatABotCanPlay) {
  const ProcessResult result = RunPlayvane({"play", "--bot", "diplomacy:fishing"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("stealth"));
}

}  // namespace
}  // namespace playvane::adventure
