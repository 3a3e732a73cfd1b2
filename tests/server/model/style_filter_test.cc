// The default detector and recovery, on players that are drawn here and known to no other code.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/model/player_model.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane {
namespace {

using Weights = std::vector<double>;

Rules StyleRules(int types, std::shared_ptr<const Profile> profile = BlankProfile()) {
  Rules rules{.slots = types, .active = ~TypeSet{0} >> (kMaxTypes - types)};
  for (int type = 0; type < types; ++type) {
    rules.distractions.push_back({{.id = static_cast<uint32_t>(type + 1), .type = type}});
  }
  rules.detector.alarm_odds = AlarmOdds(*profile, 1);
  rules.profile = std::move(profile);
  return rules;
}

Weights Liking(int types, int favorite) {
  Weights weights(types, 1);
  weights[favorite] = 10;
  return weights;
}

// Chooses among what is on offer, by weight.
class LucePlayer {
 public:
  LucePlayer(Rules start, uint64_t seed) : rules(std::move(start)), model(seed), random(seed) {
    model.SetRules(rules);
  }

  // Unless it is `restless`, and then moves on whenever it wants something else.
  void Play(const Weights& weights, Offer available, int actions, bool restless = false) {
    for (int i = 0; i < actions; ++i) {
      Scene scene{.available = available};
      if (available.known) {
        const Decision decision = model.Decide(rules, {available});
        scene.placed.assign(decision.place.begin(), decision.place.end());
        placed += scene.placed.size();
        model.Enter(rules, scene, news);
      }
      Weights offered = weights;
      for (int type = 0; type < rules.slots && available.known && !restless; ++type) {
        offered[type] *= Has(scene.offer().types, type);
      }
      int type = std::discrete_distribution(offered.begin(), offered.end())(random);
      if (restless && !Has(scene.offer().types, type)) type = kNeutral;
      trace.push_back(scene.ChoiceOf(type, 0));
      model.Act(rules, scene, type, Has(scene.offer().placed, type) ? type + 1 : 0, 0, news);
    }
  }

  void Repeat(int type, int actions) {
    Weights only(rules.slots);
    only[type] = 1;
    Play(only, {}, actions);
  }

  int Alarms() const {
    return static_cast<int>(std::ranges::count_if(news, [](const ShiftNews& item) {
      return item.kind == ShiftKind::kShift && item.outcome == Outcome::kOpen;
    }));
  }

  Rules rules;
  PlayerModel model;
  std::mt19937_64 random;
  PlayerModel::News news;
  Trace trace;
  size_t placed = 0;
};

TEST(StyleFilterTest, OneShiftGivesOneAlarmThatExplainsItself) {
  int right = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    LucePlayer player(StyleRules(5), seed);
    player.Play(Liking(5, 1), {}, 120);
    player.Play(Liking(5, 3), {}, 120);
    if (player.Alarms() != 1) continue;
    const ShiftEvidence& evidence = player.news[0].evidence;
    EXPECT_GE(evidence.log_odds, evidence.threshold - 1e-6);
    right += player.news[0].from == 1 && player.news.at(1).to == 3 &&
             player.news[1].outcome == Outcome::kConfirmed && evidence.age < 40 &&
             evidence.after[3] > evidence.before[3] && evidence.after[1] < evidence.before[1];
  }
  EXPECT_GE(right, 35);
}

TEST(StyleFilterTest, NoticesAPlayerWhoOnlyEverDoesOneThing) {
  LucePlayer player(StyleRules(3), 1);
  player.Repeat(0, 200);
  player.Repeat(2, 60);
  EXPECT_EQ(player.Alarms(), 1);
  EXPECT_EQ(player.model.Favorite(player.rules), 2);
}

TEST(StyleFilterTest, NoticesAPlayerWhoStopsPlayingAndOnlyWanders) {
  for (const int period : {2, 4, 100}) {
    LucePlayer player(StyleRules(3), 1);
    player.rules.detector.find_unmet = false;
    Scene scene{.available = {0b011, true}};
    for (int turn = 0; turn < 130; ++turn) {
      const bool talks = turn < 80 && turn % period != period - 1;
      player.model.Act(player.rules, scene, talks ? 1 : kNeutral, 0, 0, player.news);
    }
    ASSERT_EQ(player.Alarms(), 1) << period;
    const ShiftEvidence& evidence = player.news[0].evidence;
    EXPECT_GT(evidence.neutral_after, evidence.neutral_before + 0.25) << period;
  }
}

TEST(StyleFilterTest, NoticesThatWhereTalkingIsAllThereIs) {
  for (const int types : {3, 6, 12}) {
    LucePlayer player(StyleRules(types), 1);
    Scene scene{.available = {0b001, true}};
    for (int turn = 0; turn < 60; ++turn)
      player.model.Act(player.rules, scene, turn < 40 ? 0 : kNeutral, 0, 0, player.news);
    EXPECT_EQ(player.Alarms(), 1) << types;
  }
}

TEST(StyleFilterTest, AFavoriteThatIsNotOnOfferIsNoShift) {
  int alarms = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    LucePlayer player(StyleRules(4), seed);
    player.rules.detector.find_unmet = false;
    for (int visit = 0; visit < 3; ++visit) {
      player.Play(Liking(4, 0), {0b1111, true}, 40);
      player.Play(Liking(4, 0), {0b0110, true}, 100);
    }
    alarms += player.Alarms();
    EXPECT_GT(player.model.Preferences(player.rules).shares[0], 0.5);
  }
  EXPECT_LE(alarms, 40 * 420 / 1000);
}

TEST(StyleFilterTest, APlayerWithTwoEqualFavoritesIsNeitherSureNorAlarming) {
  int alarms = 0;
  int sure = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    LucePlayer player(StyleRules(4), seed);
    player.Play({4, 4, 1, 1}, {}, 500);
    alarms += player.Alarms();
    sure += player.model.Preferences(player.rules).confidence > 0.95;
  }
  EXPECT_LE(alarms, 40 * 500 / 1000);
  EXPECT_LE(sure, 10);
}

// One who makes do looks content, and so is left alone while they are new.
TEST(StyleFilterTest, FindsAnUnmetWantWithoutAnAlarm) {
  for (const bool restless : {true, false}) {
    int found = 0;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      LucePlayer player(StyleRules(5), seed);
      player.Play(Liking(5, 4), {0b00111, true}, restless ? 150 : 260, restless);
      found += player.Alarms() == 0 && player.model.Favorite(player.rules) == 4 &&
               player.news.at(0).kind == ShiftKind::kUnmet;
    }
    EXPECT_GE(found, 32) << restless;
  }
}

TEST(StyleFilterTest, SharesConvergeAndStayValidForAnyNumberOfTypes) {
  for (const int types : {1, 2, 7, kMaxTypes}) {
    LucePlayer player(StyleRules(types), types);
    Weights weights(types);
    for (int type = 0; type < types; ++type) weights[type] = std::pow(0.5, type);
    player.Play(weights, {}, 3000);
    const Estimate estimate = player.model.Preferences(player.rules);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    EXPECT_NEAR(std::accumulate(estimate.shares.begin(), estimate.shares.end(), 0.0), 1, 1e-9);
    for (int type = 0; type < types; ++type) {
      EXPECT_NEAR(estimate.shares[type], weights[type] / total, 0.1) << types;
      EXPECT_LT(estimate.deviations[type], 0.15);
    }
    EXPECT_EQ(estimate.favorite, 0);
  }
}

TEST(StyleFilterTest, AnyPlayAndAnyEditsKeepTheStateFinite) {
  std::mt19937_64 random(7);
  for (int run = 0; run < 30; ++run) {
    LucePlayer player(StyleRules(1 + static_cast<int>(random() % 9)), run);
    const TypeSet all = player.rules.active;
    for (int step = 0; step < 30; ++step) {
      const int type = static_cast<int>(random() % player.rules.slots);
      player.rules.active = (random() & all) | Only(type);
      player.model.SetRules(player.rules, random() % 5 == 0 ? random() & all : 0);
      Scene scene{.available = {random() & all, random() % 2 == 0}};
      for (uint64_t n = random() % 300; n > 0; --n) {
        player.model.Act(player.rules, scene, step % 4 == 0 ? kNeutral : type, 0, 0, player.news);
      }
      const Estimate estimate = player.model.Preferences(player.rules);
      ASSERT_NEAR(std::accumulate(estimate.shares.begin(), estimate.shares.end(), 0.0), 1, 1e-6);
      ASSERT_TRUE(std::isfinite(player.model.evidence(player.rules)));
      ASSERT_TRUE(std::isfinite(estimate.deviations[type]));
    }
  }
}

std::shared_ptr<const Profile> FitTo(const std::function<void(LucePlayer&, int)>& play) {
  std::vector<Trace> traces;
  for (int i = 0; i < 60; ++i) {
    LucePlayer player(StyleRules(5), 1000 + i);
    play(player, i);
    traces.push_back(player.trace);
  }
  Profile profile = FitProfile(StyleRules(5), traces).value();
  profile.version = 1;
  return std::make_shared<const Profile>(profile);
}

TEST(StyleFilterTest, OneRareActionChangesLittle) {
  const auto steady = [](LucePlayer& player, int i) {
    Weights weights = Liking(5, i % 4);
    weights[4] = 0.002;
    player.Play(weights, {}, 300);
  };
  LucePlayer player(StyleRules(5, FitTo(steady)), 1);
  player.Repeat(0, 300);
  player.Repeat(4, 1);
  EXPECT_EQ(player.model.Favorite(player.rules), 0);
  EXPECT_THAT(player.news, testing::IsEmpty());
}

int Confirmed(const LucePlayer& player) {
  return static_cast<int>(
      std::ranges::count(player.news, Outcome::kConfirmed, &ShiftNews::outcome));
}

TEST(StyleFilterTest, ASecondTasteThatChangesIsConfirmedAlthoughTheFavoriteStays) {
  int right = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    LucePlayer player(StyleRules(4), seed);
    player.Play({10, 7, 0.5, 0.5}, {}, 300);
    player.Play({10, 0.5, 7, 0.5}, {}, 200);
    right += Confirmed(player) == 1 && player.model.Favorite(player.rules) == 0;
  }
  EXPECT_GE(right, 18);
}

TEST(StyleFilterTest, AShiftJustAfterATypeIsAddedIsRecorded) {
  int right = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    LucePlayer player(StyleRules(4), seed);
    player.Play(Liking(4, 0), {}, 100 + 2 * static_cast<int>(seed));
    player.model.SetRules(player.rules = StyleRules(5));
    player.Play(Liking(5, seed % 2 == 0 ? 4 : 2), {}, 100);
    right += Confirmed(player) == 1;
  }
  EXPECT_GE(right, 58);
}

TEST(StyleFilterTest, ANewSteadyPlayerIsHardlyProbed) {
  for (const double second : {1, 4, 10}) {
    size_t placed = 0;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      LucePlayer player(StyleRules(5), seed);
      player.Play({10, second, 1, 1, 1}, {0b00011, true}, 200);
      placed += player.placed;
    }
    EXPECT_LE(placed, 40 * 3) << second;
  }
}

TEST(StyleFilterTest, AShiftToAMissingTypeMakesOneRecord) {
  int right = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    LucePlayer player(StyleRules(5), seed);
    player.Play(Liking(5, 0), {0b00111, true}, 200);
    player.news.clear();
    player.Play(Liking(5, 4), {0b00111, true}, 300);
    right += player.news.size() >= 2 && player.news.front().number == player.news.back().number &&
             player.news.back().to == 4 && player.news.back().kind == ShiftKind::kShift &&
             Confirmed(player) == 1;
  }
  EXPECT_GE(right, 19);
}

TEST(StyleFilterTest, ASecondShiftSoonAfterTheFirstIsFound) {
  int found = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    LucePlayer player(StyleRules(5), seed);
    for (const auto& [favorite, actions] : {std::pair(1, 120), {3, 50}, {1, 100}})
      player.Play(Liking(5, favorite), {}, actions);
    found += player.Alarms() == 2;
  }
  EXPECT_GE(found, 19);
}

TEST(StyleFilterTest, APlayerWhoseMixNeverSettlesSeldomAlarms) {
  int alarms = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    LucePlayer player(StyleRules(8), seed);
    for (int level = 0; level < 40; ++level)
      player.Play(Liking(8, static_cast<int>(player.random() % 8)), {}, 25);
    alarms += player.Alarms();
  }
  // Each of them changes style about 35 times.
  EXPECT_LE(alarms, 20 * 3);
}

TEST(ProfileTest, APatchThatShiftsEveryoneDoesNotSilenceTheDetector) {
  const auto shift = [](LucePlayer& player, int i) {
    player.Play(Liking(5, i % 3), {}, 120);
    player.Play(Liking(5, 4), {}, 100);
  };
  // For some players the patch is too recent to tell from a passing phase.
  const auto profile = FitTo([&](LucePlayer& player, int i) {
    shift(player, i);
    player.trace.resize(player.trace.size() - i % 4 * 28);
  });
  EXPECT_LT(AlarmOdds(*profile, 1), 10 * AlarmOdds(*BlankProfile(), 1));
  int found = 0;
  for (int i = 0; i < 30; ++i) {
    LucePlayer player(StyleRules(5, profile), i);
    shift(player, i);
    found += player.Alarms() == 1;
  }
  EXPECT_GE(found, 26);
}

TEST(ProfileTest, LearnsThatAStoryDictatesLongRuns) {
  const auto story = [](LucePlayer& player, int /*i*/) {
    for (int chapter = 0; chapter < 10; ++chapter) {
      player.Play(Liking(5, 0), {}, 25);
      player.Repeat(1 + chapter % 4, 10 + static_cast<int>(player.random() % 50));
    }
  };
  const auto profile = FitTo(story);
  size_t alarms = 0;
  size_t actions = 0;
  for (int i = 0; i < 30; ++i) {
    LucePlayer player(StyleRules(5, profile), i);
    story(player, i);
    alarms += player.Alarms();
    actions += player.trace.size();
  }
  EXPECT_LE(alarms * 1000, actions);
}

TEST(ProfileTest, NeedsSomeDataAndAStricterBudgetNeverLowersTheThreshold) {
  EXPECT_FALSE(FitProfile(StyleRules(5), std::vector<Trace>(1, Trace(kFitLeastActions - 1))));
  Profile profile;
  profile.alarm_rates = {{9, 6}, {4, 9}, {2, 12}, {0.5F, 13}};
  float previous = 0;
  for (double budget = 100; budget > 0.001; budget *= 0.7) {
    EXPECT_GE(AlarmOdds(profile, budget), previous);
    previous = AlarmOdds(profile, budget);
  }
  EXPECT_GT(std::log(AlarmOdds(profile, 1)), 12);
}

}  // namespace
}  // namespace playvane
