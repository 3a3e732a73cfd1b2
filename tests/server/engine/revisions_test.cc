#include "absl/strings/str_cat.h"
#include "server/games/changes.h"
#include "server/games/left_out.h"
#include "tests/server/engine/rig.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

std::vector<std::string> ChangeLines(const Changes& changes) {
  std::vector<std::string> lines;
  for (const v1::Change& change : changes) {
    lines.push_back(absl::StrCat(change.path(), ": ", change.before(), " > ", change.after()));
  }
  return lines;
}

v1::Game Patched(const std::string& more) {
  v1::Game game = TownGame();
  game.MergeFrom(FromText<v1::Game>(more));
  return game;
}

class GameHistory : public ::testing::Test {
 protected:
  auto StartPut(const v1::Game& game, const std::string& terms) {
    auto request = FromText<v1::PutGameRequest>(terms);
    *request.mutable_game() = game;
    return Call<v1::PutGameResponse>([&](auto reply) { rig_.engine().PutGame(request, reply); });
  }

  absl::StatusOr<v1::RollBackGameResponse> RollBack(const std::string& text) {
    const auto request = FromText<v1::RollBackGameRequest>("game: 'town' " + text);
    return Call<v1::RollBackGameResponse>(
               [&](auto reply) { rig_.engine().RollBackGame(request, reply); })
        .get();
  }

  absl::StatusOr<v1::GetGameResponse> Earlier(int revision) {
    const auto request =
        FromText<v1::GetGameRequest>(absl::StrCat("game: 'town' revision: ", revision));
    return Call<v1::GetGameResponse>([&](auto reply) { rig_.engine().GetGame(request, reply); })
        .get();
  }

  Rig rig_{{.background_fits = false}};
};

TEST(DefinitionChanges, MatchListsByIdOrValue) {
  const auto before = FromText<v1::Game>(R"(action_types: ['a', 'b', 'c']
      distractions {id: 'x' type: 'a' only_in: ['inn', 'hall']} distractions {id: 'y' type: 'b'}
      bandit {cool_down: 0} story {weights {key: 'k' value: 1} weights {key: 'same' value: 1}})");
  const auto after = FromText<v1::Game>(R"(action_types: ['d', 'b', 'a']
      distractions {id: 'z' type: 'd'}
      distractions {id: 'x' type: 'a' only_in: ['hall', 'inn'] disabled: true}
      bandit {round: ROUND_TURN} story {weights {key: 'same' value: 1} weights {key: 'k' value: 0}})");
  EXPECT_THAT(
      ChangeLines(ChangesBetween(before, 1, after, 2, 100).listed),
      ElementsAre("actionTypes[c]: c > ", R"(distractions[y]: {id: "y" type: "b"} > )",
                  "profileVersion: 1 > 2", "actionTypes[d]:  > d",
                  "distractions[x].disabled:  > true", R"(distractions[z]:  > {id: "z" type: "d"})",
                  "bandit.round:  > ROUND_TURN", "bandit.coolDown: 0 > ",
                  "story.weights[k]: 1 > 0"));
  EXPECT_EQ(ChangesBetween(before, 1, after, 2, 3).listed.size(), 3);
}

TEST(DefinitionChanges, FindOneEditInTheLargestCatalogueReversed) {
  v1::Game before;
  for (int i = 0; i < 10'000; ++i) before.add_distractions()->set_id(absl::StrCat(i));
  v1::Game after = before;
  after.mutable_distractions(7)->set_disabled(true);
  std::ranges::reverse(*after.mutable_distractions());
  EXPECT_THAT(ChangeLines(ChangesBetween(before, 0, after, 0, 100).listed),
              ElementsAre("distractions[7].disabled:  > true"));
}

// The risk in each change that has one.
std::vector<std::string> Risks(const std::string& before, const std::string& after) {
  const ChangeList list =
      ChangesBetween(FromText<v1::Game>(before), 0, FromText<v1::Game>(after), 0, 100);
  std::vector<std::string> risks;
  for (const v1::Change& change : list.listed) {
    if (!change.risk().empty()) risks.push_back(change.risk());
  }
  return risks;
}

TEST(DefinitionChanges, TellARenameFromALoss) {
  const std::string before = "action_types: ['a', 'b']";
  const std::string renamed = "action_types: ['a', 'c'] type_aliases {key: 'b' value: 'c'}";
  EXPECT_THAT(Risks(before, renamed), IsEmpty());
  EXPECT_THAT(
      Risks(before,
            "action_types: 'c' type_aliases: [{key: 'a' value: 'c'}, {key: 'b' value: 'c'}]"),
      ElementsAre(HasSubstr("only one of them"), HasSubstr("only one of them")));
  EXPECT_THAT(Risks(renamed, before + " type_aliases {key: 'c' value: 'b'}"), IsEmpty());
  EXPECT_THAT(Risks(renamed, before), ElementsAre(HasSubstr(R"("c" is called "b" again)")));
  EXPECT_THAT(Risks(renamed, "action_types: ['a', 'c']"),
              ElementsAre(HasSubstr(R"(still sends as "b")")));
  EXPECT_THAT(Risks(before, "action_types: ['a', 'c']"), ElementsAre(HasSubstr("To rename it")));
  EXPECT_THAT(Risks(before, "action_types: 'a' neutral_types: 'b'"),
              ElementsAre(HasSubstr("becomes neutral")));
  EXPECT_THAT(Risks(before, "action_types: 'a' type_aliases {key: 'b' value: 'a'}"),
              ElementsAre(HasSubstr(R"(Merges "b" into "a")")));
}

TEST(DefinitionChanges, OnlyAShorterRetentionIsARisk) {
  const std::string month = "retention {event_days: 30}";
  EXPECT_THAT(Risks("", month), ElementsAre(HasSubstr("older than 30 days")));
  EXPECT_THAT(Risks(month, "retention {event_days: 1}"), ElementsAre(HasSubstr("than 1 day ")));
  EXPECT_THAT(Risks(month, "retention {event_days: 31}"), IsEmpty());
  EXPECT_THAT(Risks(month, ""), IsEmpty());
}

TEST_F(GameHistory, ALargePatchIsCountedWholeAndItsRisksComeFirst) {
  ASSERT_TRUE(rig_.Put(Patched("rollout {shadow: true}")).ok());
  v1::Game patch = Patched("retention {event_days: 30}");
  for (int i = 0; i < 1'200; ++i) {
    *patch.add_distractions() =
        FromText<v1::Distraction>(absl::StrCat("type: 'talk' id: 'd", i, "'"));
  }
  const auto expect = [](const auto& listing, int listed) {
    EXPECT_EQ(listing.change_count(), 1'202);
    ASSERT_EQ(listing.changes_size(), listed);
    EXPECT_THAT(listing.changes(0).risk(), HasSubstr("Leaves shadow mode"));
    EXPECT_THAT(listing.changes(1).risk(), HasSubstr("erased for good"));
    EXPECT_EQ(listing.changes(2).risk(), "");
  };
  const auto list = [&](const std::string& more) {
    return rig_.queries().ListRevisions(FromText<v1::ListRevisionsRequest>("game: 'town' " + more));
  };
  expect(StartPut(patch, "").get().value(), 1'202);
  expect(list("").value().revisions(0), 100);
  expect(list("edition: 3").value().revisions(0), 1'202);
  EXPECT_THAT(list("edition: 4").status().ToString(), HasSubstr("its latest is 3"));
}

TEST_F(GameHistory, EditsAreListedWithoutTheFitsBetweenThem) {
  for (const char* type : {"talk", "eat", "look"}) {
    rig_.Send(Entry(type, "s", 1, Actions(type, 600)));
    ASSERT_TRUE(rig_.Fit().ok());
    ASSERT_TRUE(rig_.Put(Patched("rollout {shadow: true}")).ok());
  }
  std::vector<std::string> listed;
  auto request =
      FromText<v1::ListRevisionsRequest>("game: 'town' definitions_only: true page_size: 1");
  do {
    const v1::ListRevisionsResponse page = rig_.queries().ListRevisions(request).value();
    for (const v1::Revision& entry : page.revisions()) {
      listed.push_back(
          absl::StrCat(entry.revision(), "/", entry.profile_version(), ": ", entry.change_count()));
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_THAT(listed, ElementsAre("2/1: 1", "1/0: 0"));
}

TEST_F(GameHistory, AnUnmappedTypeIsMatchedWithTheOneThatItResembles) {
  for (const char* type : {"Talk", "talk ", "MOVE", "dance"})
    rig_.Send(Entry(type, "s", 1, Actions(type, 1)));
  EXPECT_THAT(
      rig_.Game().near_types(),
      UnorderedElementsAre(Pair("Talk", "talk"), Pair("talk ", "talk"), Pair("MOVE", "move")));
  ASSERT_TRUE(
      rig_.Put(Patched("type_aliases {key: 'Talk' value: 'talk'} neutral_types: 'MOVE'")).ok());
  EXPECT_THAT(rig_.Game().near_types(), ElementsAre(Pair("talk ", "talk")));
  EXPECT_EQ(rig_.Game().unmapped_type_count(), 2);
}

TEST_F(GameHistory, ADryRunLeavesNoTrace) {
  const std::string stored = "SELECT count(*) FROM symbols UNION ALL SELECT count(*) FROM editions";
  const std::vector<std::string> counts = rig_.Sql(stored);
  const auto tried = StartPut(Patched("action_types: 'sing'"), "dry_run: true").get().value();
  EXPECT_EQ(tried.revision(), 1);
  EXPECT_THAT(ChangeLines(tried.changes()), ElementsAre("actionTypes[sing]:  > sing"));
  EXPECT_EQ(StartPut(Patched("id: 'city'"), "dry_run: true").get().value().revision(), 0);
  EXPECT_FALSE(StartPut(Patched("action_types: 'talk'"), "dry_run: true").get().ok());
  rig_.Restart();
  EXPECT_EQ(rig_.Sql(stored), counts);
}

TEST_F(GameHistory, OneOfSeveralPutsThatExpectARevisionWins) {
  std::vector<std::future<absl::StatusOr<v1::PutGameResponse>>> puts;
  for (const char* type : {"a", "b", "c", "d", "e", "f"}) {
    puts.push_back(
        StartPut(Patched(absl::StrCat("action_types: '", type, "'")), "expected_revision: 1"));
  }
  int aborted = 0;
  for (auto& put : puts) aborted += absl::IsAborted(put.get().status()) ? 1 : 0;
  EXPECT_EQ(aborted, 5);
  EXPECT_EQ(rig_.Game().revision(), 2);
  EXPECT_TRUE(absl::IsAborted(StartPut(TownGame(), "expected_revision: 0").get().status()));
  EXPECT_TRUE(StartPut(Patched("id: 'city'"), "expected_revision: 0").get().ok());
}

TEST_F(GameHistory, IsListedAndRolledBack) {
  rig_.Send(Entry("p", "s", 1, Actions("talk", 600)));
  ASSERT_TRUE(rig_.Fit().ok());
  rig_.Advance(absl::Seconds(5));
  ASSERT_TRUE(rig_.Put(Patched("rollout {shadow: true}")).ok());
  rig_.Send(Entry("q", "s", 1, Actions("eat", 600)));
  ASSERT_TRUE(rig_.Fit().ok());
  EXPECT_EQ(Earlier(1).value().profile_version(), 1);
  EXPECT_FALSE(Earlier(1).value().game().rollout().shadow());
  EXPECT_THAT(Earlier(3).status().ToString(), HasSubstr("no revision 3: its latest is 2"));
  EXPECT_TRUE(absl::IsInvalidArgument(RollBack("").status()));
  EXPECT_TRUE(absl::IsNotFound(RollBack("profile_version: 3").status()));
  EXPECT_TRUE(absl::IsAborted(RollBack("revision: 1 expected_revision: 1").status()));

  EXPECT_THAT(ChangeLines(RollBack("profile_version: 1").value().result().changes()),
              ElementsAre("profileVersion: 2 > 3", "profile.pinned:  > true"));
  rig_.Crash();
  EXPECT_EQ(rig_.Game().profile().actions(), 600);
  EXPECT_THAT(rig_.Fit().status().ToString(), HasSubstr("pinned"));
  EXPECT_EQ(RollBack("revision: 1").value().result().revision(), 4);

  std::vector<std::string> listed;
  auto request = FromText<v1::ListRevisionsRequest>("game: 'town' page_size: 4");
  do {
    const v1::ListRevisionsResponse page = rig_.queries().ListRevisions(request).value();
    for (const v1::Revision& entry : page.revisions()) {
      listed.push_back(absl::StrCat(entry.revision(), "/", entry.profile_version(), " at ",
                                    entry.time().seconds() % 100, ": ", entry.changes_size()));
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_THAT(listed, ElementsAre("4/3 at 5: 2", "3/3 at 5: 2", "2/2 at 5: 1", "2/1 at 5: 1",
                                  "1/1 at 0: 1", "1/0 at 0: 0"));
}

TEST_F(GameHistory, ABadRangeIsRefusedByName) {
  for (const auto& [range, cause] : std::vector<std::pair<std::string, std::string>>{
           {"since: 'May'", "profile.leaveOut[1].since"},
           {"until: '2026-02-30'", "profile.leaveOut[1].until"},
           {"since: '2026-05-02' until: '2026-05-01'", "profile.leaveOut[1] must end after"}}) {
    const v1::Game game =
        Patched("profile {leave_out {until: '2020-01-01'} leave_out {" + range + "}}");
    EXPECT_THAT(rig_.Put(game).status().ToString(), HasSubstr(cause));
  }
}

TEST(LeftOutRanges, JoinAndIncludeTheirLastDay) {
  const LeftOut ranges = LeftOut::Of(FromText<v1::ProfileSettings>(R"(
      leave_out {since: '1970-01-03T00:00:00Z' until: '1970-01-03T01:00:01+01:00'}
      leave_out {since: '1970-01-02' until: '1970-01-02'})"))
                             .value();
  EXPECT_TRUE(ranges.Covers(86'400'000, 172'800'999));
  EXPECT_FALSE(ranges.Covers(86'399'999, 86'400'000));
  EXPECT_FALSE(ranges.Covers(172'801'000, 172'801'000));
}

// The rig's clock starts on 2027-01-15.
TEST_F(GameHistory, AFitReachesBackPastWhatIsLeftOut) {
  rig_.Send(Entry("old", "s", 1, Actions("talk", 600)));
  rig_.Advance(absl::Hours(24));
  std::vector<v1::SessionEvents> festival;
  for (int i = 0; i <= 20'000; ++i) {
    festival.push_back(Entry(absl::StrCat(i / 10), absl::StrCat(i), 1, Actions("eat", 1)));
  }
  ASSERT_TRUE(rig_.Ingest(festival).ok());
  rig_.Send(Entry("old", "s", 601, Actions("eat", 10'000)));
  ASSERT_TRUE(rig_.Put(Patched("profile {leave_out {since: '2027-01-16'}}")).ok());
  EXPECT_EQ(rig_.Fit().value().ShortDebugString(), "version: 1 players: 1 actions: 600");
}

TEST_F(GameHistory, AFitReadsEnoughOfRealTimePlayToGetItsChoices) {
  // A hundred actions make a choice, as no type is kept up for longer than the interval.
  ASSERT_TRUE(rig_.Put(Patched("pace {interval_ms: 10000}")).ok());
  std::vector<v1::Event> events;
  for (uint64_t i = 0; i < 30'000; ++i) {
    events.emplace_back(ActionEvent(i / 50 % 2 == 0 ? "talk" : "look")).set_play_time_ms(100 * i);
  }
  for (const char* player : {"p", "q"}) rig_.Send(Entry(player, "s", 1, events));
  EXPECT_NEAR(static_cast<double>(rig_.Fit().value().actions()), 600, 10);
}

}  // namespace
}  // namespace playvane
