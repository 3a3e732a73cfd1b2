// Deleting a whole game.
#include <atomic>
#include <thread>

#include "server/games/limits.h"
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

absl::Status DeleteGameNow(Rig& rig, const std::string& request = "game: 'town'") {
  return Call<v1::DeleteGameResponse>([&](auto reply) {
           rig.engine().DeleteGame(FromText<v1::DeleteGameRequest>(request), reply);
         })
      .get()
      .status();
}

// More than the eraser takes at once, each with a label, a location and a shift.
void CrowdTheTown(Rig& rig, const std::string& prefix) {
  std::vector<v1::Event> events = {
      FromText<v1::Event>("start { labels { key: 'build' value: 'doomed-build' } }"),
      SceneEvent("doomed-room", {"talk", "read"})};
  events.resize(102, ActionEvent("talk"));
  events.resize(114, ActionEvent("read"));
  std::vector<v1::SessionEvents> entries(250);
  for (size_t i = 0; i < entries.size(); ++i)
    entries[i] = Entry(absl::StrCat(prefix, i), "doomed-session", 1, events);
  ASSERT_TRUE(rig.Ingest(entries).ok());
}

void ExpectNothingOfTheTown(Rig& rig) {
  for (const char* table : {"player_rows", "session_rows", "session_labels", "shift_rows",
                            "shift_labels", "manifests", "open_manifests", "profiles", "symbols"}) {
    EXPECT_THAT(rig.Sql(absl::StrCat("SELECT 1 FROM ", table, " WHERE game = 1")),
                testing::IsEmpty())
        << table;
  }
  EXPECT_THAT(rig.Sql("SELECT DISTINCT kind FROM tallies WHERE game = 1"),
              testing::ElementsAre("255"));
  EXPECT_THAT(rig.Sql("SELECT count(*) FROM editions WHERE game = 1"), testing::ElementsAre("1"));
  EXPECT_EQ(rig.StoredBytes().find("doomed"), std::string::npos);
}

TEST(DeleteGameTest, ItsIdIsFreeAtOnceAndNothingOfItIsLeft) {
  for (const bool crash : {false, true}) {
    Rig rig({.background_fits = false});
    v1::Game other = TownGame();
    other.set_id("other");
    ASSERT_TRUE(rig.Put(other).ok());
    ASSERT_TRUE(rig.Ingest({Entry("kept", "s", 1, Actions("look", 7))}, "other").ok());
    CrowdTheTown(rig, "doomed-old-");
    ASSERT_TRUE(rig.Fit().ok());
    CrowdTheTown(rig, "doomed-new-");
    rig.Send(Entry("doomed-tester", "s", 1,
                   {FromText<v1::Event>("tester { command: TESTER_COMMAND_MARK }")}));
    const auto link = Naming<v1::LinkPlayerRequest>("doomed-account", "guest_id: 'doomed-old-1'");
    ASSERT_TRUE(
        Call<v1::LinkPlayerResponse>([&](auto reply) { rig.engine().LinkPlayer(link, reply); })
            .get()
            .ok());

    EXPECT_TRUE(absl::IsAborted(DeleteGameNow(rig, "game: 'town' expected_revision: 9")));
    ASSERT_TRUE(DeleteGameNow(rig).ok());
    if (crash) rig.Crash();
    EXPECT_TRUE(absl::IsNotFound(DeleteGameNow(rig)));
    EXPECT_TRUE(absl::IsNotFound(rig.Ingest({Entry("late", "s", 1, Actions("talk", 1))}).status()));
    EXPECT_EQ(rig.queries().ListGames({})->games_size(), 1);
    EXPECT_EQ(rig.engine().Stats().games.size(), 1);

    EXPECT_EQ(rig.Put(TownGame()).value(), 1);
    EXPECT_TRUE(absl::IsNotFound(rig.Player("doomed-old-2").status()));
    PlayAShift(rig, "newcomer", "s");
    ASSERT_TRUE(rig.engine().ApplyRetention().ok());
    for (int start = 0; start < 2; ++start, rig.Crash()) {
      ExpectNothingOfTheTown(rig);
      EXPECT_EQ(rig.Game().profile_version(), 0);
      EXPECT_EQ(TotalsNow(rig).players(), 1);
      EXPECT_EQ(rig.Shifts().size(), 1);
      EXPECT_EQ(rig.Ingest({Entry("kept", "s", 8, {})}, "other")->sessions(0).next_seq(), 8);
    }
  }
}

TEST(DeleteGameTest, PlayersWhoArriveMeanwhileGoToo) {
  Rig rig({.background_fits = false});
  std::atomic<int> sent = 0;
  std::vector<std::jthread> senders(3);
  for (std::jthread& sender : senders) {
    sender = std::jthread([&] {
      while (
          rig.Ingest({Entry(absl::StrCat("doomed-", sent++), "s", 1, Actions("talk", 3))}).ok()) {
      }
    });
  }
  WaitUntil([&] { return sent > 300; });
  EXPECT_TRUE(DeleteGameNow(rig).ok());
  EXPECT_TRUE(rig.engine().ApplyRetention().ok());
  senders.clear();
  rig.Crash();
  ExpectNothingOfTheTown(rig);
}

TEST(DeleteGameTest, DeletedGamesDoNotCountTowardsTheLimit) {
  SQLITE_ONLY();
  Rig rig({.background_fits = false});
  v1::Game game = FromText<v1::Game>("action_types: 'talk'");
  for (size_t i = 2; i <= limits::kGames; ++i) {
    game.set_id(absl::StrCat(i));
    ASSERT_TRUE(rig.Put(game).ok());
  }
  game.set_id("one-more");
  EXPECT_TRUE(absl::IsFailedPrecondition(rig.Put(game).status()));
  ASSERT_TRUE(DeleteGameNow(rig).ok());
  ASSERT_TRUE(rig.Put(game).ok());
  EXPECT_EQ(
      rig.Ingest({Entry("p", "s", 1, Actions("talk", 1))}, "one-more")->sessions(0).next_seq(), 2);
}

}  // namespace
}  // namespace playvane
