#include "client/bots/choice_rule.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "client/bots/bot.h"
#include "client/bots/random_player.h"
#include "client/bots/random_world.h"
#include "gtest/gtest.h"

namespace playvane::bots {
namespace {

// Compares how often things happened with the chances that they were given.
class Forecasts {
 public:
  void Add(double chance, bool happened) {
    excess_ += happened - chance;
    variance_ += chance * (1 - chance);
  }
  // In standard deviations.
  double error() const { return std::abs(excess_) / std::sqrt(variance_ + 1e-6); }

 private:
  double excess_ = 0;
  double variance_ = 0;
};

// Each type is counted apart in each tenth of the range of chances, so errors do not cancel.
void ExpectTheRuleMatchesThePlay(const RandomPlayer& player, const World& world) {
  const int types = static_cast<int>(world.types().size());
  std::vector<std::vector<Forecasts>> forecasts(types + 1, std::vector<Forecasts>(11));
  Random random(2);
  for (uint64_t run = 0; run < 40; ++run) {
    // Favoring gives ties.
    const Preferences preferences = run % 2 == 0
                                        ? Favoring(types, types - 1, 0.4)
                                        : RandomPreferences(types, 0, Sharpness::kMedium, random);
    Bot bot(world, player.NewAgent(), Random(run));
    for (int turn = 0; turn < 100; ++turn) {
      bot.play().RemoveDistractions();
      if (turn % 3 == 0) {
        bot.play().Place(world.distractions()[random.Below(world.distractions().size())]);
      }
      const ChoiceRule rule = bot.Rule().value();
      std::vector<double> chances(types + 1);
      rule.AddChances(preferences, 1, chances);
      ASSERT_NEAR(std::accumulate(chances.begin(), chances.end(), 0.0), 1, 1e-9);
      const int taken = bot.Step(preferences).type - kMove;
      ASSERT_GT(chances[taken], 0);
      ASSERT_NEAR(rule.Chance(preferences, taken + kMove), chances[taken], 1e-9);
      for (int i = 0; i <= types; ++i) {
        forecasts[i][static_cast<size_t>(10 * chances[i])].Add(chances[i], i == taken);
      }
    }
  }
  for (const std::vector<Forecasts>& of_type : forecasts) {
    for (const Forecasts& band : of_type) EXPECT_LT(band.error(), 4.5);
  }
}

TEST(ChoiceRuleTest, GivesTheFrequenciesOfEveryAgent) {
  Random random(1);
  const World world = TownLikeWorld(4, 1, random);
  for (const AgentKind agent : kAgentKinds) {
    for (const Reading reading : {Reading::kArgMax, Reading::kSampling}) {
      for (const Bursts bursts : {Bursts::kNone, Bursts::kGeometric, Bursts::kHeavyTailed}) {
        SCOPED_TRACE(testing::Message() << AgentName(agent) << ", " << ReadingName(reading) << ", "
                                        << BurstsName(bursts));
        ExpectTheRuleMatchesThePlay({agent, reading, bursts}, world);
      }
    }
  }
}

TEST(ShiftChanceTest, GivesTheFrequencyOfShiftsInEachHundredTurns) {
  Random random(1);
  const World world = TownLikeWorld(3, 1, random);
  // By the number of earlier shifts.
  std::vector<std::vector<Forecasts>> forecasts(RandomPlayer::kMaxShifts + 1,
                                                std::vector<Forecasts>(10));
  for (size_t i = 0; i < 2'000; ++i) {
    const size_t all = i % (RandomPlayer::kMaxShifts + 1);
    const RandomPlayer player = RandomPlayer::Draw(world, all, random);
    size_t shifts = 0;
    int last_start = 0;
    for (int turn = 0; turn < RandomPlayer::kTurns; ++turn) {
      const bool begins = shifts < all && player.changes[shifts].start == turn;
      forecasts[shifts][turn / 100].Add(RandomPlayer::ShiftChance(turn, shifts, last_start),
                                        begins);
      if (begins) last_start = player.changes[shifts++].start;
    }
  }
  for (const std::vector<Forecasts>& by_turn : forecasts) {
    for (const Forecasts& band : by_turn) EXPECT_LT(band.error(), 4);
  }
}

}  // namespace
}  // namespace playvane::bots
