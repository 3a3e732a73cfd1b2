// Exporting and deleting a player, retention, and the limits that keep memory bounded.
#include <sqlite3.h>

#include <fstream>
#include <iterator>
#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/engine/ids.h"
#include "server/engine/limits.h"
#include "server/model/archive.h"
#include "tests/engine/rig.h"

namespace playvane {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Request>
Request Naming(const std::string& player, const std::string& more = "") {
  return FromText<Request>(absl::StrCat("game: 'town' player_id: '", player, "' ", more));
}

std::future<absl::StatusOr<v1::DeletePlayerResponse>> StartDelete(Rig& rig, const std::string& id) {
  return Call<v1::DeletePlayerResponse>(
      [&](auto reply) { rig.engine().DeletePlayer(Naming<v1::DeletePlayerRequest>(id), reply); });
}

void Shift(Rig& rig, const std::string& player, const std::string& session) {
  std::vector<v1::Event> events = Actions("talk", 100);
  events.resize(112, ActionEvent("read"));
  rig.Send(Entry(player, session, 1, events));
}

v1::Totals TotalsNow(Rig& rig) {
  EXPECT_TRUE(rig.engine().Checkpoint().ok());
  return rig.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town'"))->totals();
}

v1::ExportPlayerResponse WholeExport(Rig& rig, const std::string& player, int* pages = nullptr) {
  auto request = Naming<v1::ExportPlayerRequest>(player);
  v1::ExportPlayerResponse all;
  do {
    const v1::ExportPlayerResponse page = rig.queries().ExportPlayer(request).value();
    request.set_page_token(page.next_page_token());
    all.MergeFrom(page);
    if (pages != nullptr) ++*pages;
  } while (!request.page_token().empty());
  return all;
}

template <typename Runs>
size_t EventsIn(const Runs& runs) {
  size_t events = 0;
  for (const v1::ExportedRun& run : runs) events += run.events_size();
  return events;
}

v1::ExportResponse Pull(Rig& rig, const char* kind) {
  return rig.queries()
      .Export(FromText<v1::ExportRequest>(absl::StrCat("game: 'town' kind: ", kind)))
      .value();
}

v1::Game Retaining(const std::string& days) {
  v1::Game game = TownGame();
  *game.mutable_retention() = FromText<v1::Retention>(days);
  return game;
}

TEST(PrivacyTest, ExportHasEverythingStoredOrNot) {
  Rig rig({.timed_checkpoints = false, .background_fits = false});
  Shift(rig, "p", "first");
  Shift(rig, "other", "first");
  rig.Restart();
  for (int i = 0; i < 2; ++i) rig.Send(Entry("p", "long", 1 + i * 40'000, Actions("read", 40'000)));
  int pages = 0;
  const v1::ExportPlayerResponse all = WholeExport(rig, "p", &pages);
  EXPECT_GT(pages, 1);
  EXPECT_EQ(all.player().model().action_count(), 80'112);
  EXPECT_EQ(EventsIn(all.runs()), 80'112);
  ASSERT_EQ(all.sessions_size(), 2);
  EXPECT_EQ(all.sessions(1).session_id(), "long");
  ASSERT_EQ(all.shifts_size(), 1);
  EXPECT_EQ(all.shifts(0).player_id(), "p");
  EXPECT_TRUE(
      absl::IsNotFound(rig.queries().ExportPlayer(Naming<v1::ExportPlayerRequest>("x")).status()));
}

TEST(PrivacyTest, DeletedIdsAreNowhereInTheFiles) {
  Rig rig({.background_fits = false});
  std::mt19937 random(5);
  std::vector<std::string> ids;
  for (int batch = 0; batch < 30; ++batch) {
    std::vector<v1::SessionEvents> entries;
    for (int i = 0; i < 50; ++i) {
      ids.push_back(absl::StrCat("who", ids.size(), std::string(random() % 40, 'x'), "!"));
      entries.push_back(Entry(ids.back(), "visit-" + ids.back().substr(3), 1, Actions("talk", 3)));
    }
    ASSERT_TRUE(rig.Ingest(entries).ok());
    if (batch % 10 == 5) rig.Crash();
  }
  std::vector<std::future<absl::StatusOr<v1::DeletePlayerResponse>>> deletions;
  for (size_t i = 0; i < ids.size(); i += 3) deletions.push_back(StartDelete(rig, ids[i]));
  for (auto& deletion : deletions) EXPECT_TRUE(deletion.get().value().existed());

  const std::string bytes = rig.StoredBytes();
  for (size_t i = 0; i < ids.size(); ++i) {
    // The seed is an unkeyed hash, by which anyone could confirm that an id had been there.
    std::string seed;
    PutVarint(seed, PlayerSeed("town", ids[i]));
    for (const std::string& trace : {ids[i], "visit-" + ids[i].substr(3), seed}) {
      ASSERT_EQ(bytes.find(trace) == std::string::npos, i % 3 == 0) << ids[i];
    }
  }
  rig.Crash();
  EXPECT_EQ(TotalsNow(rig).players(), 1000);
  EXPECT_EQ(EventsIn(Pull(rig, "EXPORT_KIND_EVENTS").runs()), 3000);
}

TEST(PrivacyTest, ALateRetryBringsNothingBackUntilThePlayerIsReadmitted) {
  Rig rig;
  Shift(rig, "gone-for-good", "s");
  rig.Send(Entry("gone-for-good", "s", 113, {ActionEvent("")}));
  ASSERT_EQ(TotalsNow(rig).recovering(), 1);
  const auto cursor =
      rig.queries().PollShifts(FromText<v1::WatchShiftsRequest>("game: 'town'"))->cursor();
  ASSERT_TRUE(StartDelete(rig, "gone-for-good").get().ok());
  EXPECT_FALSE(StartDelete(rig, "never-seen").get().value().existed());
  for (int round = 0; round < 2; ++round, rig.Crash()) {
    for (const char* player : {"gone-for-good", "never-seen"}) {
      const v1::SessionAck ack = rig.Send(Entry(player, "s", 1, Actions("talk", 3)));
      EXPECT_EQ(ack.next_seq(), 0);
      EXPECT_THAT(ack.rejected(0).reason(), HasSubstr("deleted"));
      EXPECT_TRUE(absl::IsNotFound(rig.Player(player).status()));
    }
    EXPECT_THAT(
        rig.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town'"))->DebugString(),
        testing::Not(HasSubstr("gone-for-good")));
  }
  EXPECT_EQ(rig.StoredBytes().find("gone-for-good"), std::string::npos);
  EXPECT_EQ(TotalsNow(rig).recovering(), 0);
  EXPECT_THAT(rig.Shifts(), testing::IsEmpty());

  ASSERT_TRUE(Call<v1::ReadmitPlayerResponse>([&](auto reply) {
                rig.engine().ReadmitPlayer(Naming<v1::ReadmitPlayerRequest>("gone-for-good"),
                                           reply);
              })
                  .get()
                  .ok());
  Shift(rig, "gone-for-good", "s");
  EXPECT_EQ(rig.Player("gone-for-good")->action_count(), 112);
  const auto watch = FromText<v1::WatchShiftsRequest>("game: 'town' cursor: '" + cursor + "'");
  EXPECT_EQ(rig.queries().PollShifts(watch)->shifts_size(), 1);
}

TEST(PrivacyTest, DeletionWaitsForAReaderThatHoldsTheLog) {
  SQLITE_ONLY();
  Rig rig;
  Shift(rig, "held-by-a-reader", "s");
  sqlite3* db = nullptr;
  sqlite3_open_v2(rig.path().c_str(), &db, SQLITE_OPEN_READONLY, nullptr);
  ASSERT_EQ(sqlite3_exec(db, "BEGIN; SELECT * FROM names", nullptr, nullptr, nullptr), SQLITE_OK);
  auto deletion = StartDelete(rig, "held-by-a-reader");
  WaitUntil([&] { return rig.Sql("SELECT * FROM players").empty(); });
  EXPECT_EQ(rig.Send(Entry("other", "s", 1, Actions("talk", 1))).next_seq(), 2);
  EXPECT_EQ(deletion.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  sqlite3_close(db);
  EXPECT_TRUE(deletion.get().ok());
  EXPECT_EQ(rig.StoredBytes().find("held-by-a-reader"), std::string::npos);
}

TEST(RetentionTest, NothingIsDroppedByDefault) {
  Rig rig;
  Shift(rig, "p", "s");
  rig.Restart();
  rig.Advance(absl::Hours(24 * 5000));
  ASSERT_TRUE(rig.engine().ApplyRetention().ok());
  EXPECT_EQ(rig.Session("p", "s").events_size(), 112);
}

TEST(RetentionTest, DropsOldEventsKeepsModelsAndFreesSpace) {
  Rig rig({.idle_timeout = absl::InfiniteDuration(), .background_fits = false},
          Retaining("event_days: 30"));
  for (int i = 0; i < 10; ++i)
    rig.Send(Entry(absl::StrCat("old", i), "s", 1, Actions("talk", 30'000)));
  rig.Restart();
  const size_t before = rig.StoredBytes().size();
  rig.Advance(absl::Hours(24 * 20));
  rig.Send(Entry("old0", "s", 30'001, Actions("talk", 5)));
  ASSERT_TRUE(rig.engine().Checkpoint().ok());
  rig.Advance(absl::Hours(24 * 11));
  ASSERT_TRUE(rig.engine().ApplyRetention().ok());

  EXPECT_LT(rig.StoredBytes().size(), before / 2);
  EXPECT_EQ(rig.Session("old1", "s").events_size(), 0);
  EXPECT_EQ(rig.Player("old1")->action_count(), 30'000);
  ASSERT_EQ(rig.Session("old0", "s").events_size(), 5);
  EXPECT_EQ(rig.Session("old0", "s").events(0).seq(), 30'001);
  EXPECT_EQ(EventsIn(Pull(rig, "EXPORT_KIND_EVENTS").runs()), 5);
  EXPECT_EQ(Pull(rig, "EXPORT_KIND_MODELS").players_size(), 10);
  EXPECT_EQ(rig.Send(Entry("old1", "s", 10, Actions("talk", 7))).duplicates(), 7);
  EXPECT_TRUE(rig.queries()
                  .GetTimeline(Naming<v1::GetTimelineRequest>("old0", "session_id: 's'"))
                  ->partial());
}

TEST(RetentionTest, DropsIdlePlayersWhoMayThenStartAfresh) {
  Rig rig({}, Retaining("model_days: 90"));
  for (const char* player : {"idle", "back"}) Shift(rig, player, "s1");
  rig.Advance(absl::Hours(1));
  ASSERT_TRUE(rig.engine().Sweep().ok());
  ASSERT_TRUE(rig.engine().Checkpoint().ok());
  rig.Advance(absl::Hours(24 * 91));
  rig.Send(Entry("back", "s2", 1, Actions("read", 1)));
  ASSERT_TRUE(rig.engine().ApplyRetention().ok());
  rig.Crash();
  EXPECT_EQ(TotalsNow(rig).players(), 1);
  EXPECT_THAT(rig.Sql("SELECT DISTINCT player_id FROM sessions"), ElementsAre("back"));
  EXPECT_EQ(rig.Player("back")->action_count(), 113);
  rig.Send(Entry("idle", "s1", 1, Actions("eat", 2)));
  EXPECT_EQ(rig.Player("idle")->action_count(), 2);
}

TEST(OverloadTest, TooManyLiveSessionsExpireThoseOfTheLargestGame) {
  Rig rig({.live_sessions = 100});
  v1::Game flood = TownGame();
  flood.set_id("flood");
  ASSERT_TRUE(rig.Put(flood).ok());
  rig.Send(Entry("p", "s", 1, Actions("talk", 1)));
  for (int i = 0; i < 400; ++i) {
    rig.Advance(absl::Seconds(1));
    ASSERT_TRUE(rig.Ingest({Entry(absl::StrCat(i), "s", 1, Actions("talk", 1))}, "flood").ok());
  }
  EXPECT_LE(rig.engine().Stats().live_sessions, 100);
  EXPECT_EQ(rig.Session("p", "s").session().status(), v1::SESSION_STATUS_LIVE);
  EXPECT_EQ(rig.Ingest({Entry("0", "s", 2, Actions("talk", 1))}, "flood")->sessions(0).next_seq(),
            3);
}

TEST(OverloadTest, AFloodIsShedAtOnceWhileAnotherGameIsServed) {
  Rig rig;
  v1::Game quiet = TownGame();
  quiet.set_id("quiet");
  ASSERT_TRUE(rig.Put(quiet).ok());
  v1::IngestRequest request;
  request.set_game("town");
  *request.add_sessions() = Entry("p", "s", 1, {ActionEvent(std::string(1 << 20, 'x'))});
  rig.disk().Set(Disk::Trouble::kStalled);
  std::vector<std::future<absl::StatusOr<std::string>>> calls;
  while (rig.engine().Stats().queued_bytes + (1 << 20) < limits::kQueuedBytesPerGame) {
    calls.push_back(rig.StartIngest(request.SerializeAsString()));
  }
  const absl::Status shed = rig.StartIngest(request.SerializeAsString()).get().status();
  EXPECT_TRUE(absl::IsResourceExhausted(shed));
  EXPECT_THAT(std::string(shed.message()), HasSubstr("queued requests"));
  request.set_game("quiet");
  calls.push_back(rig.StartIngest(request.SerializeAsString()));
  rig.disk().Set(Disk::Trouble::kNone);
  for (auto& call : calls) EXPECT_TRUE(call.get().ok());
}

}  // namespace
}  // namespace playvane
