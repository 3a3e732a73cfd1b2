// Renaming a type through `type_aliases`.
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

v1::Game TownWithTalkCalled(const std::string& name) {
  v1::Game game = TownGame();
  *std::ranges::find(*game.mutable_action_types(), "talk") = name;
  for (v1::Distraction& distraction : *game.mutable_distractions()) {
    if (distraction.type() == "talk") distraction.set_type(name);
  }
  (*game.mutable_type_aliases())["talk"] = name;
  return game;
}

TEST(RenameTest, PlayersAndTheProfileKeepTheTypeThroughRenamesAndBack) {
  Rig rig({.background_fits = false});
  for (int i = 0; i < 40; ++i) PlayAShift(rig, absl::StrCat("crowd-", i), "s");
  ASSERT_TRUE(rig.Fit().ok());
  rig.Send(Entry("p", "s", 1, Actions("talk", 60)));
  const v1::GetPlayerResponse before = rig.Player("p").value();
  rig.Restart();

  v1::Game renamed_twice = TownWithTalkCalled("speak");
  (*renamed_twice.mutable_type_aliases())["chat"] = "speak";
  const std::vector<std::pair<v1::Game, std::string>> steps = {
      {TownWithTalkCalled("chat"), "chat"}, {renamed_twice, "speak"}, {TownGame(), "talk"}};
  for (const auto& [game, name] : steps) {
    ASSERT_TRUE(rig.Put(game).ok());
    rig.Crash();
    const v1::GetPlayerResponse now = rig.Player("p").value();
    EXPECT_EQ(now.favorite(), name);
    EXPECT_EQ(now.preferences_size(), 4);
    EXPECT_NEAR(now.preferences().at(name), before.preferences().at("talk"), 1e-6);
    EXPECT_EQ(now.style(), before.style());
  }
}

TEST(RenameTest, ABuildThatSendsTheOldNameStillCounts) {
  Rig rig({.background_fits = false}, TownWithTalkCalled("chat"));
  for (const std::string type : {"talk", "chat"}) {
    std::vector<v1::Event> events = {SceneEvent("inn", {type, "look"})};
    events.resize(30, ActionEvent(type));
    rig.Send(Entry(type, "s", 1, events));
  }
  EXPECT_EQ(rig.Player("talk")->favorite(), "chat");
  EXPECT_EQ(rig.Player("talk")->preferences().at("chat"),
            rig.Player("chat")->preferences().at("chat"));
  EXPECT_EQ(rig.Session("talk", "s").events(1).event().action().type(), "talk");
  EXPECT_EQ(rig.Game().unmapped_type_count(), 0);
  EXPECT_THAT(SummaryNow(rig).unmapped_types(), testing::IsEmpty());
}

TEST(RenameTest, AnAliasIsNoTypeAndStandsForOne) {
  Rig rig;
  v1::Game game = TownGame();
  (*game.mutable_type_aliases())["talk"] = "read";
  EXPECT_THAT(std::string(rig.Put(game).status().message()),
              testing::HasSubstr("a type of its own"));
  game.clear_type_aliases();
  (*game.mutable_type_aliases())["Talk"] = "tlak";
  EXPECT_THAT(std::string(rig.Put(game).status().message()),
              testing::HasSubstr("\"tlak\", which is in neither"));
}

}  // namespace
}  // namespace playvane
