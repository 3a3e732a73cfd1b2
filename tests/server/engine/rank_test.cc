// Rank, and what the content that a game shows teaches the model.
#include <set>

#include "base/random.h"
#include "server/games/limits.h"
#include "tests/server/engine/rig.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

// Six like items of each of six types, such as "craft-2", and no distractions.
v1::Game Guild(const std::string& more = "") {
  auto game = FromText<v1::Game>(
      "id: 'town' action_types: ['build', 'craft', 'fight', 'loot', 'read', 'talk'] " + more);
  for (const std::string& type : game.action_types()) {
    for (int i = 0; i < 6; ++i) {
      v1::Content& item = *game.add_content();
      item.set_id(absl::StrCat(type, "-", i));
      (*item.mutable_types())[type] = 1;
    }
  }
  return game;
}

std::string TypeOfItem(const std::string& id) { return id.substr(0, id.find('-')); }

std::vector<std::string> RankedIds(const v1::RankResponse& ranking) {
  std::vector<std::string> ids;
  for (const v1::RankedItem& item : ranking.items()) ids.push_back(item.id());
  return ids;
}

std::vector<std::string> RankedTypes(const v1::RankResponse& ranking) {
  std::vector<std::string> types = RankedIds(ranking);
  for (std::string& type : types) type = TypeOfItem(type);
  return types;
}

class RankTest : public testing::Test {
 protected:
  absl::StatusOr<v1::RankResponse> Rank(const std::string& player, const std::string& more = "") {
    const auto request =
        FromText<v1::RankRequest>("game: 'town' player_id: '" + player + "' " + more);
    return Call<v1::RankResponse>([&](auto reply) { rig_.engine().Rank(request, reply); }).get();
  }

  // Shows a ranking, of which the player takes `taken`, or moves on if that is empty.
  void Show(const std::string& player, const v1::RankResponse& ranking, const std::string& taken) {
    v1::Event scene;
    for (const std::string& id : RankedIds(ranking)) scene.mutable_scene()->add_content(id);
    scene.mutable_scene()->set_rank_token(ranking.token());
    v1::Event action = ActionEvent(taken.empty() ? "move" : TypeOfItem(taken));
    action.mutable_action()->set_content(taken);
    uint64_t& seq = next_seq_.try_emplace(player, 1).first->second;
    seq = rig_.Send(Entry(player, "s", seq, {scene, action})).next_seq();
  }

  // Plays scenes in which the player takes `wanted` if it is shown, and anything if it is not.
  // Returns what they took of it.
  std::vector<std::string> Play(const std::string& player, const std::string& wanted, int scenes) {
    std::vector<std::string> taken;
    for (int scene = 0; scene < scenes; ++scene) {
      const v1::RankResponse ranking = Rank(player).value();
      const std::vector<std::string> ids = RankedIds(ranking);
      const auto it = std::ranges::find(ids, wanted, TypeOfItem);
      if (it != ids.end()) taken.push_back(*it);
      Show(player, ranking, it != ids.end() ? *it : ids[random_.Below(ids.size())]);
    }
    return taken;
  }

  v1::GetSummaryResponse Summary() {
    EXPECT_TRUE(rig_.engine().Checkpoint().ok());
    return rig_.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town'")).value();
  }

  Rig rig_{{}, Guild()};
  std::map<std::string, uint64_t> next_seq_;
  SplitMix random_{1};
};

TEST_F(RankTest, ContentAloneFindsAFavoriteAndFollowsItsShift) {
  Play("p", "talk", 60);
  EXPECT_EQ(RankedTypes(*Rank("p")).front(), "talk");
  for (const char* wanted : {"build", "loot"}) {
    Play("p", wanted, 60);
    EXPECT_EQ(RankedTypes(*Rank("p")).front(), wanted);
    EXPECT_EQ(rig_.Player("p")->favorite(), wanted);
    EXPECT_GE(Play("p", wanted, 100).size(), 98);
    EXPECT_EQ(rig_.Shifts().back().outcome(), v1::OUTCOME_CONFIRMED);
    EXPECT_EQ(rig_.Shifts().back().to_type(), wanted);
  }
}

TEST_F(RankTest, ASlateSpreadsOverTypesAndItsScoresAreExplained) {
  Play("p", "talk", 200);
  const v1::RankResponse ranking = Rank("p", "count: 8 explain: true").value();
  const std::vector<std::string> types = RankedTypes(ranking);
  EXPECT_EQ(std::set(types.begin(), types.begin() + 3).size(), 3);
  double above = 1e9;
  for (const v1::RankedItem& item : ranking.items()) {
    const v1::ScoreParts& parts = item.explanation();
    EXPECT_NEAR(
        item.score(),
        (parts.taste() + parts.doubt()) * parts.appeal() * parts.freshness() * parts.variety(),
        item.score() * 1e-3);
    EXPECT_LE(item.score(), std::exchange(above, item.score()));
  }
  EXPECT_FALSE(Rank("p")->items(0).has_explanation());
}

TEST_F(RankTest, NoItemRepeatsWhileALikeOneIsUnusedEvenAcrossRestartsAndEdits) {
  std::set<std::string> shown;
  for (int scene = 0; scene < 6; ++scene) {
    const v1::RankResponse ranking = Rank("p", "count: 6").value();
    for (const std::string& id : RankedIds(ranking)) EXPECT_TRUE(shown.insert(id).second) << id;
    Show("p", ranking, ranking.items(0).id());
    if (scene == 1) rig_.Crash();
    if (scene == 2) rig_.Restart();
    if (scene != 3) continue;
    v1::Game game = Guild();
    std::ranges::reverse(*game.mutable_content());
    std::ranges::reverse(*game.mutable_action_types());
    ASSERT_TRUE(rig_.Put(game).ok());
  }
  EXPECT_EQ(shown.size(), 36);
}

TEST_F(RankTest, PoolsCandidatesAndLocationsNarrowItAndDataComesBack) {
  ASSERT_TRUE(rig_.Put(Guild(R"(
      content {id: 'camp' types [{key: 'fight' value: 8}, {key: 'loot' value: 2}] pool: 'quests' data: '=<b>\n\303\251'}
      content {id: 'tomb' types {key: 'read' value: 1} pool: 'quests' only_in: 'crypt'}
      content {id: 'fair' types {key: 'talk' value: 1} pool: 'quests' never_in: 'crypt'}
      content {id: 'gone' types {key: 'talk' value: 1} pool: 'quests' disabled: true})"))
                  .ok());
  EXPECT_THAT(RankedIds(*Rank("p", "pool: 'quests' count: 9")),
              UnorderedElementsAre("camp", "fair"));
  EXPECT_THAT(RankedIds(*Rank("p", "pool: 'quests' location: 'crypt'")),
              UnorderedElementsAre("camp", "tomb"));
  EXPECT_THAT(RankedIds(*Rank("p", "candidates: ['nothing', 'gone', 'read-1']")),
              ElementsAre("read-1"));
  EXPECT_THAT(RankedIds(*Rank("p", "candidates: 'nothing'")), ElementsAre());
  EXPECT_EQ(Rank("p", "candidates: 'camp'")->items(0).data(), "=<b>\n\303\251");
  EXPECT_THAT(
      RankedTypes(*Rank("p", "count: 1 available: ['craft', 'fight', 'loot', 'read', 'talk']")),
      ElementsAre("build"));
}

TEST_F(RankTest, BadRequestsAndDefinitionsNameTheirCause) {
  EXPECT_THAT(Rank("p", "pool: 'qests'").status().message(), HasSubstr("pool \"qests\""));
  EXPECT_EQ(Rank("p", "count: 100")->items_size(), 36);
  EXPECT_THAT(Rank("p", "count: 101").status().message(), HasSubstr("count is 101"));
  EXPECT_THAT(Rank("").status().message(), HasSubstr("playerId"));
  const std::string talk = "types {key: 'talk' value: 1}";
  for (const auto& [item, cause] : std::map<std::string, std::string>{
           {"id: 'x'", "needs a type"},
           {"id: 'x' types {key: 'talk' value: 0}", "needs a type"},
           {"id: 'x' types {key: 'talk' value: nan}", "a weight of content \"x\""},
           {"id: 'x' types {key: 'talk' value: -1}", "a weight of content \"x\""},
           {"id: 'x' types {key: 'Talk' value: 1}", "\"Talk\", which is not in actionTypes"},
           {"id: 'read-1' " + talk, "repeats \"read-1\""},
           {"id: 'x' data: '" + std::string(limits::kDataBytes + 1, 'x') + "' " + talk,
            "content.data"}}) {
    EXPECT_THAT(rig_.Put(Guild("content {" + item + "}")).status().message(), HasSubstr(cause));
  }
  v1::Game large = Guild();
  while (std::cmp_less(large.content_size(), limits::kContent)) {
    *large.add_content() = large.content(0);
    large.mutable_content()->rbegin()->set_id(absl::StrCat(large.content_size()));
  }
  ASSERT_TRUE(rig_.Put(large).ok());
  EXPECT_EQ(Rank("p", "count: 100")->items_size(), 100);
  large.add_content();
  EXPECT_THAT(rig_.Put(large).status().message(), HasSubstr("limit of 10000"));
  ASSERT_TRUE(rig_.Put(TownGame()).ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(Rank("p").status()));
}

TEST_F(RankTest, TheHoldoutAndShadowModeGetThePopulationsRanking) {
  rig_.Send(Entry("reader", "s", 1, Actions("read", 100)));
  const v1::RankResponse own = Rank("reader").value();
  const v1::RankResponse crowd = Rank("stranger").value();
  EXPECT_EQ(own.basis(), v1::RANK_BASIS_PLAYER);
  EXPECT_EQ(crowd.basis(), v1::RANK_BASIS_UNKNOWN_PLAYER);
  EXPECT_GT(own.items(0).score(), 3 * crowd.items(0).score());
  for (const auto& [rollout, basis] :
       {std::pair("shadow: true", v1::RANK_BASIS_SHADOW), {"holdout: 1", v1::RANK_BASIS_HOLDOUT}}) {
    ASSERT_TRUE(rig_.Put(Guild(absl::StrCat("rollout {", rollout, "}"))).ok());
    EXPECT_EQ(Rank("reader")->basis(), basis);
    EXPECT_EQ(RankedIds(*Rank("reader")), RankedIds(crowd));
  }
  Show("held", crowd, "");
  EXPECT_EQ(Summary().groups_size(), 2);
  // As from a party with someone who is not held out.
  Show("held", own, "");
  EXPECT_EQ(Summary().groups(2).group(), v1::GROUP_EXPOSED);
}

TEST_F(RankTest, APlayerWhoIsMovedToTheHoldoutIsNotStarvedOfTheirFavorite) {
  size_t taken = 0;
  for (int i = 0; i < 6; ++i) Play(absl::StrCat("p", i), Guild().action_types(i), 60);
  ASSERT_TRUE(rig_.Put(Guild("rollout {holdout: 1}")).ok());
  for (int i = 0; i < 6; ++i)
    taken += Play(absl::StrCat("p", i), Guild().action_types(i), 20).size();
  // Three of the six types are shown.
  EXPECT_NEAR(taken, 60, 20);
}

TEST_F(RankTest, AnItemThatIsPassedOverAgainAndAgainGivesWayToOneThatWasTaken) {
  const std::string two = "count: 1 candidates: ['read-0', 'read-1']";
  int ignored = 0;
  for (int scene = 0; scene < 40; ++scene) {
    const v1::RankResponse ranking = Rank("p", two).value();
    const bool broken = ranking.items(0).id() == "read-0";
    Show("p", ranking, broken ? "" : "read-1");
    ignored += broken ? 1 : 0;
  }
  EXPECT_LT(ignored, 26);
}

TEST_F(RankTest, APartyGetsSomethingForEachMemberThatNoneHasUsed) {
  for (const char* type : {"read", "fight", "loot"})
    rig_.Send(Entry(type, "earlier", 1, Actions(type, 100)));
  for (int i = 0; i < 5; ++i) {
    const std::string id = absl::StrCat("read-", i);
    Show("fight", *Rank("fight", "candidates: '" + id + "'"), "");
  }
  const v1::RankResponse ranking =
      Rank("stranger", "party: ['read', 'fight', 'loot', 'read']").value();
  EXPECT_THAT(RankedTypes(ranking), UnorderedElementsAre("read", "fight", "loot"));
  EXPECT_THAT(RankedIds(ranking), testing::Contains("read-5"));
  EXPECT_EQ(ranking.basis(), v1::RANK_BASIS_PLAYER);
  EXPECT_THAT(Rank("read", "party: ''").status().message(), HasSubstr("playerId"));
}

TEST_F(RankTest, ContentSparesADistractionOfItsType) {
  ASSERT_TRUE(rig_.Put(Guild("distractions {id: 'map' type: 'read' data: 'Props/Map'}")).ok());
  std::vector<v1::Event> events = Actions("talk", 60);
  events.insert(events.begin(), SceneEvent("inn", {"talk", "move"}));
  for (uint64_t seq = 1; rig_.Send(Entry("p", "s", seq, events)).phase() != v1::PHASE_RECOVERING;) {
    ASSERT_LT(seq, 200);
    seq += events.size();
    events = Actions("move", 1);
  }
  auto request = FromText<v1::DecideRequest>("game: 'town' player_id: 'p' available: 'talk'");
  const v1::DecideResponse decision = rig_.Decide(request);
  ASSERT_EQ(decision.place_size(), 1);
  EXPECT_EQ(decision.place(0).data(), "Props/Map");
  request.add_content("read-3");
  EXPECT_EQ(rig_.Decide(request).reason(), v1::REASON_ALREADY_ON_OFFER);
}

TEST_F(RankTest, AFitDropsAnItemThatNobodyTakesAndANewOneIsTried) {
  for (int player = 0; player < 60; ++player) {
    const std::string id = absl::StrCat("p", player);
    for (int scene = 0; scene < 15; ++scene) {
      const v1::RankResponse ranking = Rank(id).value();
      const std::string pick = ranking.items(static_cast<int>(random_.Below(3))).id();
      Show(id, ranking, pick == "loot-2" ? "" : pick);
    }
  }
  ASSERT_TRUE(rig_.Fit().ok());
  uint64_t shown = 0;
  const v1::GetSummaryResponse summary = Summary();
  for (const v1::ContentUse& use : summary.content()) {
    EXPECT_EQ(use.never_taken(), use.id() == "loot-2") << use.id();
    EXPECT_GE(use.appeal(), summary.content(20).appeal()) << use.id();
    shown += use.shown();
  }
  EXPECT_EQ(shown, 60 * 15 * 3);
  EXPECT_EQ(
      RankedIds(*Rank("stranger", "count: 6 candidates: ['loot-0', 'loot-1', 'loot-2', 'loot-3']"))
          .back(),
      "loot-2");

  const v1::GetGameResponse fitted = rig_.Game();
  ASSERT_TRUE(
      rig_.Put(Guild("content {id: 'loot-new' types {key: 'loot' value: 1}}"), fitted.profile())
          .ok());
  int tried = 0;
  for (int player = 0; player < 60; ++player) {
    const std::string id = absl::StrCat("p", player);
    tried += static_cast<int>(std::ranges::count(RankedIds(*Rank(id, "count: 6")), "loot-new"));
  }
  EXPECT_GE(tried, 10);
}

TEST_F(RankTest, EventsKeepTheirContentAndEachSceneCountsAnItemOnce) {
  const std::vector<v1::Event> events = {
      FromText<v1::Event>(
          "scene {content: ['read-1', 'undefined', 'talk-1', 'read-1'] rank_token: 'x'}"),
      FromText<v1::Event>("action {type: 'read' content: 'read-1'}"),
      FromText<v1::Event>("action {type: 'read' content: 'read-1'}"),
      FromText<v1::Event>("action {type: 'talk' content: 'talk-1' forced: true}")};
  rig_.Send(Entry("p", "s", 1, {events[0], events[1]}));
  rig_.Restart();
  EXPECT_EQ(rig_.Send(Entry("p", "s", 1, events)).duplicates(), 2);
  const v1::GetSessionResponse session = rig_.Session("p", "s");
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(session.events(i).event().DebugString(), events[i].DebugString());
  const v1::GetSummaryResponse summary = Summary();
  for (const v1::ContentUse& use : summary.content()) {
    EXPECT_EQ(use.shown(), use.id() == "read-1" ? 1 : 0) << use.id();
    EXPECT_EQ(use.taken(), use.shown()) << use.id();
  }
  ASSERT_EQ(summary.unknown_content_size(), 1);
  EXPECT_EQ(summary.unknown_content(0).name(), "undefined");
}

}  // namespace
}  // namespace playvane
