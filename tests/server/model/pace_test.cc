#include "server/model/pace.h"

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "gtest/gtest.h"
#include "server/model/player_model.h"
#include "tests/server/model/action_streams.h"

namespace playvane {
namespace {

constexpr int kBlow = 0;
constexpr int kLine = 1;
constexpr uint64_t kMinuteMs = 60'000;

// Counts the choices that a pace makes.
struct PacedPlay {
  explicit PacedPlay(PaceMode mode) : rules{.mode = mode} {}

  // Acts now, and then lets `gap_ms` pass.
  void Act(int type, uint64_t gap_ms, bool answer = false) {
    for (const Choice& choice : pace.Act(rules, clock, {.type = type}, answer, now_ms))
      ++made[choice.type];
    now_ms += gap_ms;
  }
  void Spend(int type, uint64_t gap_ms, uint64_t length_ms) {
    for (uint64_t spent = 0; spent < length_ms; spent += gap_ms) Act(type, gap_ms);
  }

  PaceRules rules;
  Pace pace;
  PlayClock clock;
  uint64_t now_ms = 0;
  std::array<int, kNeutral + 1> made{};
};

Rules PacedRules(PaceMode mode) {
  Rules rules = FiveTypes({.alarm_odds = AlarmOdds(*BlankProfile(), 1)});
  for (int type = 0; type < rules.slots; ++type) {
    rules.distractions.push_back({{.id = static_cast<uint32_t>(type + 1), .type = type}});
  }
  rules.pace.mode = mode;
  return rules;
}

struct PacedModel {
  explicit PacedModel(Rules start) : rules(std::move(start)) { model.SetRules(rules); }

  void Act(int type, std::optional<uint64_t> at_ms) {
    model.Act(rules, scene, type, 0, 0, news, clock, at_ms);
  }
  // Acts every `gap_ms`, from where the last call left off.
  void Spend(int type, uint64_t gap_ms, uint64_t length_ms) {
    for (const uint64_t end_ms = now_ms + length_ms; now_ms < end_ms; now_ms += gap_ms)
      Act(type, now_ms);
  }
  double Share(int type) const { return model.Preferences(rules).shares[type]; }
  auto Learned() const {
    const Estimate estimate = model.Preferences(rules);
    return std::tuple(estimate.shares, estimate.deviations, model.evidence(rules),
                      model.choice_count());
  }
  // Ends a recovery that placed something.
  void Recover() {
    model.RaiseAlarm(rules, kNeutral, news);
    model.Spend(1);
    model.Abandon(rules, Interruption::kNone, news);
  }
  bool CoolingDown() const { return model.Decide(rules, {}).reason == Reason::kCoolingDown; }

  Rules rules;
  PlayerModel model;
  Scene scene;
  PlayClock clock;
  PlayerModel::News news;
  uint64_t now_ms = 0;
};

TEST(PaceTest, ABurstIsOneChoiceForEachInterval) {
  PacedPlay play(PaceMode::kByTime);
  for (int spell = 0; spell < 40; ++spell) {
    play.Spend(kBlow, 100, 15'000);
    play.Act(kLine, 15'000);
  }
  play.Act(kBlow, 0);
  EXPECT_EQ(play.made[kBlow], 20);
  EXPECT_EQ(play.made[kLine], 20);
  EXPECT_EQ(play.pace.played_ms(), 20 * kMinuteMs);
}

TEST(PaceTest, ByActionEveryActionIsAChoice) {
  PacedPlay play(PaceMode::kByAction);
  play.Spend(kBlow, 100, kMinuteMs);
  EXPECT_EQ(play.made[kBlow], 600);
}

TEST(PaceTest, ABurstStartsRealTimePlayAndOneSlowEpisodeDoesNotEndIt) {
  PacedPlay play(PaceMode::kAuto);
  play.Spend(kBlow, 100, 10'000);
  EXPECT_EQ(play.made[kBlow], 1);
  play.Spend(kLine, 2'000, 20 * kMinuteMs);
  EXPECT_EQ(play.made[kLine], 40);
}

TEST(PaceTest, TwoHundredChangesOfTypeWithoutABurstEndRealTimePlay) {
  PacedPlay play(PaceMode::kAuto);
  play.Spend(kBlow, 100, 10 * kMinuteMs);
  for (int turn = 1; turn <= 200; ++turn) play.Act(turn % 2, 2'000);
  EXPECT_TRUE(play.pace.bursting());
  play.Act(kLine, 2'000);
  play.made = {};
  play.Spend(kLine, 2'000, 20'000);
  EXPECT_EQ(play.made[kLine], 10);
}

TEST(PaceTest, AFewHastyClicksLeaveATurnBasedPlayersDelayAlone) {
  // One player only ever talks, and the other does something else in every fourth turn.
  for (const bool varied : {false, true}) {
    const auto delay = [&](int clicks, int period) {
      PacedModel player(PacedRules(PaceMode::kAuto));
      for (int turn = 1; turn <= 200; ++turn) {
        if (turn % period == 0) player.Spend(kLine, 100, uint64_t{100} * (clicks - 1));
        player.Spend(varied && turn % 4 == 0 ? 2 : kLine, 3'000, 3'000);
        EXPECT_FALSE(player.model.bursting());
      }
      EXPECT_TRUE(player.news.empty());
      int turns = 0;
      for (; player.news.empty() && turns < 200; ++turns) player.Spend(kBlow, 3'000, 3'000);
      return turns;
    };
    const int usual = delay(/*clicks=*/1, /*period=*/1);
    EXPECT_LT(usual, 20);
    EXPECT_NEAR(delay(/*clicks=*/4, /*period=*/190), usual, 1) << varied;
    EXPECT_NEAR(delay(/*clicks=*/4, /*period=*/20), usual, 1) << varied;
    EXPECT_NEAR(delay(/*clicks=*/25, /*period=*/190), usual, 1) << varied;
  }
}

TEST(PaceTest, TwentyFourMinutesOfOneTypeOutweighSixOfAnotherInEitherOrder) {
  for (const PaceMode mode : {PaceMode::kAuto, PaceMode::kByTime}) {
    for (const uint64_t line_ms : {5'000, 60'000}) {
      for (const auto& [first, second] : {std::pair(kBlow, kLine), std::pair(kLine, kBlow)}) {
        for (const uint64_t minutes : {6, 24}) {
          SCOPED_TRACE(testing::Message() << line_ms << " " << first << " " << minutes);
          PacedModel player(PacedRules(mode));
          player.Spend(first, first == kBlow ? 100 : line_ms, minutes * kMinuteMs);
          player.Spend(second, second == kBlow ? 100 : line_ms, (30 - minutes) * kMinuteMs);
          const auto [more, less] =
              minutes == 24 ? std::pair(first, second) : std::pair(second, first);
          EXPECT_GT(player.Share(more), 2 * player.Share(less));
          EXPECT_TRUE(player.news.empty());
        }
      }
    }
  }
}

TEST(PaceTest, ActionsThatWereMistakenForTurnsAreCountedAgainByTime) {
  // Either the player's own first fight shows the mistake, or the game's profile does.
  for (const bool marked : {false, true}) {
    PacedModel player(PacedRules(PaceMode::kAuto));
    PacedModel by_time(PacedRules(PaceMode::kByTime));
    for (PacedModel* each : {&player, &by_time}) {
      for (int round = 0; round < 10; ++round) {
        each->Spend(2, 1'000, 20'000);
        each->Spend(kLine, kMinuteMs, kMinuteMs);
      }
      each->model = each->model.Clone();
      if (marked) each->rules.pace.mode = PaceMode::kByTime;
      each->Spend(kBlow, marked ? 10'000 : 100, kMinuteMs);
    }
    EXPECT_EQ(player.model.Favorite(player.rules), kLine);
    EXPECT_NEAR(player.model.choice_count(), by_time.model.choice_count(), 2);
    EXPECT_NE(player.model.phase(player.rules), Phase::kRecovering);
  }
}

TEST(PaceTest, AFirstBurstKeepsWhatPlayWithoutTimesHasShown) {
  PacedModel player(PacedRules(PaceMode::kAuto));
  for (int turn = 0; turn < 200; ++turn) player.Act(kLine, std::nullopt);
  player.Spend(kLine, 2'000, kMinuteMs);
  player.Spend(kBlow, 100, 10'000);
  EXPECT_TRUE(player.model.bursting());
  EXPECT_GE(player.model.choice_count(), 230);
}

TEST(PaceTest, NewcomersDoNotHoldUpTheVoteAndAFewPlayersCannotCarryIt) {
  const auto real_time = [](int bursting, int turn_based, int newcomers) {
    RealTimeVote vote;
    for (int i = 0; i < bursting + turn_based + newcomers; ++i)
      vote.Add(i < bursting, RealTimeVote::kTurnBasedChoices - (i >= bursting + turn_based));
    return vote.real_time();
  };
  EXPECT_TRUE(real_time(3, 3, 18));
  EXPECT_FALSE(real_time(2, 0, 0));
  EXPECT_FALSE(real_time(3, 4, 0));
  EXPECT_FALSE(real_time(3, 0, 22));
}

TEST(PaceTest, LongSpellsLengthenTheInterval) {
  PacedPlay play(PaceMode::kByTime);
  for (int spell = 0; spell < 10; ++spell) play.Spend(spell % 2, 10'000, 5 * kMinuteMs);
  const int at_first = play.made[kLine];
  for (int spell = 0; spell < 100; ++spell) play.Spend(spell % 2, 10'000, 5 * kMinuteMs);
  EXPECT_EQ(play.made[kLine] - at_first, 50);
}

TEST(PaceTest, ALongFirstSpellMakesFewChoices) {
  PacedPlay play(PaceMode::kByTime);
  play.Spend(kBlow, 100, 10 * kMinuteMs);
  EXPECT_EQ(play.made[kBlow], 4);
}

TEST(PaceTest, ASidestepLeavesTheTimeWithDialogueAndAJourneyTakesIt) {
  PacedPlay play(PaceMode::kByTime);
  play.Act(kBlow, 1'000);
  for (int line = 0; line < 10; ++line) {
    play.Act(kLine, 5'000);
    play.Act(kNeutral, 55'000);
  }
  play.Act(kLine, 1'000);
  EXPECT_EQ(play.made[kLine], 20);
  EXPECT_EQ(play.made[kNeutral], 0);
  play.Spend(kNeutral, 1'000, 5 * kMinuteMs + 10'000);
  EXPECT_EQ(play.made[kLine], 20);
  EXPECT_EQ(play.made[kNeutral], 10);
}

TEST(PaceTest, AnAnswerOrAnActionWithNoTimeIsAlwaysAChoice) {
  PacedPlay play(PaceMode::kByTime);
  play.Spend(kBlow, 100, 1'000);
  play.Act(kLine, 100, /*answer=*/true);
  EXPECT_EQ(play.made[kLine], 1);
  EXPECT_EQ(play.pace.Act(play.rules, play.clock, {.type = kLine}, false, std::nullopt).size(), 1);
  EXPECT_FALSE(play.pace.timed());
}

TEST(PaceTest, TimeAwayStoppedOrRunningBackwardsMakesFewChoices) {
  PacedPlay play(PaceMode::kByTime);
  play.Act(kBlow, 1'000);
  play.Act(kLine, std::numeric_limits<uint64_t>::max() - play.now_ms);
  play.Act(kLine, 0);
  EXPECT_EQ(play.made[kLine], 4);
  play.now_ms = 0;
  play.Act(kLine, kMinuteMs);
  play.clock.Stop();
  play.Act(kLine, 0);
  EXPECT_EQ(play.made[kLine], 4);
  EXPECT_EQ(play.pace.played_ms(), 1'000 + 2 * kMinuteMs);
}

TEST(PaceTest, ChoicesFollowSharesOfTimeWhateverTheRates) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    SplitMix random(seed);
    PacedPlay play(PaceMode::kByTime);
    const double liking = 0.2 + 0.6 * random.Uniform();
    double talked_ms = 0;
    for (int episode = 0; episode < 300; ++episode) {
      const uint64_t length_ms = kMinuteMs * (1 + random.Below(2));
      const bool talks = random.Uniform() < liking;
      play.Spend(talks ? kLine : kBlow, talks ? kMinuteMs : 1'000, length_ms);
      talked_ms += talks ? static_cast<double>(length_ms) : 0;
    }
    EXPECT_NEAR(1.0 * play.made[kLine] / (play.made[kLine] + play.made[kBlow]),
                talked_ms / static_cast<double>(play.now_ms), 0.05);
  }
}

TEST(PaceTest, PlayTimesChangeNothingInTurnBasedPlay) {
  // The least and the most that a turn takes.
  constexpr std::array<std::array<uint32_t, 2>, 4> kTurnsMs = {
      {{1'000, 30'000}, {1'000, 1'000}, {1'000, 3'000}, {0, 0}}};
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto [least_ms, most_ms] = kTurnsMs[seed % kTurnsMs.size()];
    SplitMix random(seed);
    PacedModel timed(PacedRules(PaceMode::kAuto));
    PacedModel untimed(timed.rules);
    uint64_t now_ms = 0;
    for (const int type : FickleActions(seed, 600, 100)) {
      timed.Act(type, now_ms += least_ms + random.Below(most_ms - least_ms + 1));
      untimed.Act(type, std::nullopt);
      ASSERT_EQ(timed.news.size(), untimed.news.size());
    }
    EXPECT_FALSE(timed.news.empty());
    EXPECT_EQ(timed.Learned(), untimed.Learned());
  }
}

TEST(PaceTest, SavingAndLoadingMidBurstChangesNothing) {
  constexpr std::array<uint32_t, 5> kGapsMs = {100, 60'000, 700, 5'000, 20'000};
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    SplitMix random(seed);
    PacedModel kept(PacedRules(seed % 2 == 0 ? PaceMode::kAuto : PaceMode::kByTime));
    PacedModel reloaded(kept.rules);
    uint64_t actions = 0;
    uint64_t now_ms = 0;
    for (const int type : FickleActions(seed, 100, 50)) {
      for (uint32_t left = 1 + random.Below(12); left > 0; --left) {
        kept.Act(type, now_ms);
        reloaded.Act(type, now_ms);
        reloaded.model = reloaded.model.Clone();
        std::string bytes;
        Archive save(bytes);
        save(reloaded.clock);
        ByteReader in(bytes);
        Archive load(in);
        load(reloaded.clock = {});
        ++actions;
        now_ms += type == kNeutral ? 2'000 : kGapsMs[type];
      }
    }
    EXPECT_LT(kept.model.choice_count(), actions);
    EXPECT_EQ(kept.Learned(), reloaded.Learned());
  }
}

TEST(PaceTest, ACoolDownInPlayTimeOutlastsManyActionsAndAReload) {
  Rules rules = PacedRules(PaceMode::kByAction);
  rules.bandit.cool_down_ms = kMinuteMs;
  PacedModel player(rules);
  player.Act(kBlow, 0);
  player.Recover();
  for (uint64_t now_ms = 100; now_ms < kMinuteMs; now_ms += 100) player.Act(kBlow, now_ms);
  player.model = player.model.Clone();
  EXPECT_TRUE(player.CoolingDown());
  player.Act(kBlow, kMinuteMs);
  EXPECT_FALSE(player.CoolingDown());
}

TEST(PaceTest, WithoutPlayTimesACoolDownCountsActions) {
  Rules rules = PacedRules(PaceMode::kAuto);
  rules.bandit.cool_down_ms = kMinuteMs;
  PacedModel player(rules);
  player.Act(kBlow, std::nullopt);
  player.Recover();
  for (uint32_t action = 0; action < rules.bandit.cool_down; ++action) {
    EXPECT_TRUE(player.CoolingDown());
    player.Act(kBlow, std::nullopt);
  }
  EXPECT_FALSE(player.CoolingDown());
}

}  // namespace
}  // namespace playvane
