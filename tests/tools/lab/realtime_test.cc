#include <algorithm>

#include "client/bots/timed_world.h"
#include "gtest/gtest.h"
#include "tests/tools/lab/lab_json.h"
#include "tools/lab/detection/realtime_run.h"

namespace playvane::lab {
namespace {

TEST(RealtimeTest, CombatSendsTenEventsASecondAndEventsComeInOrder) {
  bots::Random random(1);
  const auto world = bots::TimedWorld::Draw(/*restless=*/true, random);
  const auto fights = bots::Favoring(world.gaps_ms.size(), bots::TimedWorld::kCombat, 1);
  const auto episode = bots::Episode::Draw(world, fights, random);
  const auto blows = std::ranges::count(episode.events, false, &bots::TimedEvent::move);
  EXPECT_NEAR(1000.0 * static_cast<double>(blows) / episode.length_ms, 10, 0.5);
  EXPECT_TRUE(std::ranges::is_sorted(episode.events, {}, &bots::TimedEvent::at_ms));
  EXPECT_FALSE(episode.events.front().move);
}

TEST(RealtimeTest, OnlyTheFirstAlarmAfterAShiftFindsIt) {
  const TimedRun run{.player = {.first = {1, 0}, .second = {0, 1}, .shift_at = 100},
                     .alarms = {{99, 0}, {104, 660'000}, {200, 900'000}},
                     .shift_ms = 60'000};
  TimedScore score;
  run.AddTo(score);
  EXPECT_EQ(score.false_alarms, 2);
  EXPECT_EQ(score.delay_minutes, std::vector<double>{10});
  EXPECT_EQ(score.delay_episodes, std::vector<double>{5});
  EXPECT_EQ(score.F1(), 0.5);
}

TEST(RealtimeTest, PreferencesFollowTimeAndShiftsAreFoundAsInTurns) {
  const nlohmann::json report = LabJson({"realtime", "--trials=6"});
  EXPECT_EQ(report["targets"].size(), 12);
  // The rows with no profile are turn-based, default, by time, unmarked and by action.
  const nlohmann::json& time = report["tables"][0];
  EXPECT_GT(Figure(time, 1, "Modelled so"), 0.85);
  EXPECT_LT(Figure(time, 2, "Distance"), 0.06);
  EXPECT_GT(Figure(time, 4, "Distance"), 0.2);
  const nlohmann::json& shifts = report["tables"][1];
  EXPECT_GT(Figure(shifts, 2, "F1"), Figure(shifts, 0, "F1") - 0.1);
  EXPECT_GT(Figure(shifts, 1, "F1"), Figure(shifts, 2, "F1") - 0.05);
}

}  // namespace
}  // namespace playvane::lab
