// How often the signs of losing interest are wrong, on simulated players. The rates are printed.
#include "server/engine/tallies/interest.h"

#include <array>
#include <iostream>
#include <set>

#include "base/random.h"
#include "gtest/gtest.h"

namespace playvane {
namespace {

constexpr int kSimulatedPlayers = 4'000;
constexpr uint32_t kFirstSimulatedDay = 20'000;

template <typename Flagged>
double ShareFlagged(const std::string& who, Flagged flagged) {
  SplitMix random(1);
  int count = 0;
  for (int player = 0; player < kSimulatedPlayers; ++player) count += flagged(random) ? 1 : 0;
  const double share = static_cast<double>(count) / kSimulatedPlayers;
  std::cout << who << ": " << 100 * share << "% flagged\n";
  return share;
}

// 500 actions of which 10% to 40% are neutral, and then 64 at a share that is `rise` higher. Each
// repeats the kind of the last with the chance `repeat`.
bool SeemsIdle(SplitMix& random, double rise, double repeat) {
  const double usual = 0.1 + 0.3 * random.Uniform();
  Idleness idleness;
  bool neutral = false;
  for (int action = 0; action < 564; ++action) {
    if (random.Uniform() >= repeat) neutral = random.Uniform() < usual + (action < 500 ? 0 : rise);
    idleness.Note(neutral);
  }
  return idleness.Risen();
}

// Eight weeks with a chance of playing on each day, and then `away` days without play.
bool SeemsGone(SplitMix& random, double chance, uint32_t away) {
  DaySet played;
  const uint32_t end = kFirstSimulatedDay + 56;
  for (uint32_t day = kFirstSimulatedDay; day <= end; ++day) {
    if (random.Uniform() < chance) played.Add(day);
  }
  return IsLosingInterest({}, played, end + away);
}

TEST(Interest, FewSteadyPlayersSeemIdleAndMostIdleOnesDo) {
  const auto flagged = [](const char* who, double rise, double repeat) {
    return ShareFlagged(who, [&](SplitMix& random) { return SeemsIdle(random, rise, repeat); });
  };
  EXPECT_LT(flagged("steady", 0, 0), 0.005);
  EXPECT_LT(flagged("steady, in runs", 0, 0.75), 0.02);
  EXPECT_GT(flagged("idle", 0.5, 0), 0.9);
  EXPECT_GT(flagged("idle, in runs", 0.5, 0.75), 0.3);
}

TEST(Interest, AnAbsenceIsLongByThePlayersOwnHabits) {
  const auto flagged = [](const char* who, double chance, uint32_t away) {
    return ShareFlagged(who, [&](SplitMix& random) { return SeemsGone(random, chance, away); });
  };
  EXPECT_LT(flagged("most days", 0.8, 0), 0.005);
  EXPECT_LT(flagged("twice a week", 2.0 / 7, 0), 0.03);
  EXPECT_GT(flagged("most days, a week away", 0.8, 7), 0.99);
  EXPECT_GT(flagged("twice a week, a fortnight away", 2.0 / 7, 14), 0.6);
}

TEST(DaySet, AnswersAsThePlainSetDoesOrSaysThatItHasForgotten) {
  SplitMix random(1);
  for (int round = 0; round < 200; ++round) {
    std::array<DaySet, 2> halves;
    std::set<uint32_t> all;
    for (DaySet& half : halves) {
      uint32_t day = kFirstSimulatedDay;
      for (uint32_t left = 1 + random.Below(40); left > 0; --left) {
        day += 1 + random.Below(round % 2 == 0 ? 9 : 200);
        half.Add(day);
        all.insert(day);
      }
    }
    const DaySet days = DaySet::Union(halves[0], halves[1]);
    EXPECT_EQ(days.first(), *all.begin());
    EXPECT_EQ(days.last(), *all.rbegin());
    for (uint32_t first = days.first() - 9; first < days.last() + 9; first += 3) {
      const DaySpan span{first, first + random.Below(12)};
      const bool touches = all.lower_bound(span.first) != all.upper_bound(span.last);
      const bool may_forget = first + 3 * 365 < days.last();
      const std::optional<bool> answer = days.Touches(span);
      ASSERT_TRUE(answer ? *answer == touches : may_forget) << round << " " << first;
    }
  }
}

}  // namespace
}  // namespace playvane
