// Models that another version stored, and timelines, both of which apply stored events again.
#include "gmock/gmock.h"
#include "server/engine/registry/game.h"
#include "server/engine/stored/held_player.h"
#include "server/games/limits.h"
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

// Restarts as a version that cannot read the player's model.
void Upgrade(Rig& rig, const std::string& player) {
  rig.Restart();
  const Id id = rig.engine()
                    .ReadPlayer(*rig.engine().FindGame("town").value(), player)
                    .value()
                    .value()
                    .row.id;
  PlayerRow row = rig.store().FindPlayer(id).value().value();
  const std::unique_ptr<HeldPlayer> held = HeldPlayer::Load(row).value();
  held->player().Outdate();
  row.state = held->Snapshot().row.state;
  ASSERT_TRUE(rig.engine().Record([&](Commit& commit) { commit.players.push_back(row); }).ok());
  rig.Restart();
}

v1::GetTimelineResponse TimelineOf(Rig& rig, const std::string& session) {
  return rig.queries()
      .GetTimeline(Naming<v1::GetTimelineRequest>("p", "session_id: '" + session + "'"))
      .value();
}

TEST(Upgrade, AModelIsRebuiltFromItsEventsAndNothingCountsTwice) {
  Rig rig({.background_fits = false});
  PlayAShift(rig, "p", "first");
  rig.Send(Entry("p", "second", 1, Actions("read", 100)));
  const v1::GetPlayerResponse before = rig.Player("p").value();
  const std::string totals = TotalsNow(rig).DebugString();
  Upgrade(rig, "p");
  EXPECT_EQ(rig.Player("p")->DebugString(), before.DebugString());
  EXPECT_EQ(TotalsNow(rig).DebugString(), totals);

  rig.Send(Entry("p", "second", 101, Actions("eat", 100)));
  rig.Crash();
  ASSERT_EQ(rig.Shifts().size(), 2);
  EXPECT_EQ(rig.Shifts()[0].number() + rig.Shifts()[1].number(), 3);
}

TEST(Upgrade, AnOpenRecoveryEndsUnresolved) {
  Rig rig({.background_fits = false});
  rig.Send(Entry("p", "s", 1, Actions("talk", 100)));
  for (int seq = 101;
       rig.Send(Entry("p", "s", seq, Actions("eat", 1))).phase() != v1::PHASE_RECOVERING;)
    ++seq;
  Upgrade(rig, "p");
  EXPECT_EQ(rig.Player("p")->phase(), v1::PHASE_WATCHING);
  EXPECT_EQ(TotalsNow(rig).unresolved(), 1);
  rig.Crash();
  EXPECT_EQ(rig.Player("p")->phase(), v1::PHASE_WATCHING);
  EXPECT_EQ(TotalsNow(rig).unresolved(), 1);
  ASSERT_EQ(rig.Shifts().size(), 1);
  EXPECT_EQ(rig.Shifts()[0].outcome(), v1::OUTCOME_UNRESOLVED);
  EXPECT_EQ(rig.Shifts()[0].interruption(), v1::INTERRUPTION_UPGRADE);
}

TEST(Upgrade, TheSharesLastServedStandInForEventsThatRetentionDropped) {
  Rig rig({.background_fits = false, .clock_speed = kAnyJump}, Retaining("event_days: 1"));
  std::vector<v1::Event> events;
  for (int i = 0; i < 400; ++i) events.push_back(ActionEvent(i % 4 == 0 ? "look" : "read"));
  events.push_back(EndEvent());
  rig.Send(Entry("p", "s", 1, events));
  const v1::GetPlayerResponse before = rig.Player("p").value();
  Pull(rig, "EXPORT_KIND_EVENTS");
  rig.Advance(absl::Hours(72));
  ASSERT_TRUE(rig.engine().ApplyRetention().ok());
  ASSERT_EQ(rig.Session("p", "s").events_size(), 0);
  EXPECT_TRUE(TimelineOf(rig, "s").partial());

  Upgrade(rig, "p");
  const v1::GetPlayerResponse after = rig.Player("p").value();
  EXPECT_EQ(after.favorite(), "read");
  EXPECT_EQ(after.action_count(), 400);
  EXPECT_EQ(after.phase(), v1::PHASE_WATCHING);
  for (const auto& [type, share] : before.preferences())
    EXPECT_NEAR(after.preferences().at(type), share, 0.1) << type;
}

TEST(Timeline, AVeteransShortSessionHasItsTruePlaceAndTheStoredShift) {
  Rig rig({.background_fits = false});
  const int earlier = 5 * limits::kLeadInEvents;
  for (int sent = 0; sent < earlier; sent += 1'000) {
    rig.Send(Entry("p", absl::StrCat("s", sent / 8'000), sent % 8'000 + 1, Actions("talk", 1'000)));
    rig.Advance(absl::Minutes(1));
  }
  rig.Send(Entry("p", "short", 1, Actions("eat", 40)));
  rig.Advance(absl::Minutes(1));
  rig.Send(Entry("p", "later", 1, Actions("read", 500)));
  for (const bool upgraded : {false, true}) {
    if (upgraded) Upgrade(rig, "p");
    const v1::GetTimelineResponse timeline = TimelineOf(rig, "short");
    EXPECT_FALSE(timeline.partial());
    ASSERT_EQ(timeline.points_size(), 40);
    EXPECT_EQ(timeline.points(0).action_index(), earlier);
    EXPECT_EQ(timeline.points(0).favorite(), "talk");
    EXPECT_EQ(timeline.points(39).favorite(), "eat");
    ASSERT_EQ(timeline.shifts_size(), 1);
    const int alarm = static_cast<int>(timeline.shifts(0).action_index()) - earlier;
    EXPECT_EQ(timeline.points(alarm - 1).phase(), v1::PHASE_WATCHING);
    EXPECT_EQ(timeline.points(alarm).phase(), v1::PHASE_RECOVERING);
    EXPECT_EQ(timeline.points(39).phase(), v1::PHASE_WATCHING);
  }
}

}  // namespace
}  // namespace playvane
