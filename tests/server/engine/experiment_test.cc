#include <cmath>
#include <random>
#include <set>

#include "server/engine/registry/game.h"
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

class ExperimentTest : public testing::Test {
 protected:
  static constexpr int kPlayers = 1'200;
  static std::string Id(int player) { return absl::StrCat("p", player); }

  // Each player for whom `actions` gives any plays a session. `revenue` is as in WholeSession.
  void Play(
      const std::function<int(int)>& actions,
      const std::function<double(int)>& revenue = [](int) { return 0; }) {
    std::vector<v1::SessionEvents> entries;
    ++sessions_;
    for (int i = 0; i < kPlayers; ++i) {
      if (const int count = actions(i); count > 0)
        entries.push_back(WholeSession(Id(i), absl::StrCat(sessions_), count, revenue(i),
                                       i % 3 == 0 ? "phone" : "pc"));
    }
    ASSERT_TRUE(rig_.Ingest(entries).ok());
  }
  void EveryonePlays() {
    Play([](int i) { return 1 + i % 5; });
  }
  bool Held(int player) {
    const std::shared_ptr<Game> game = rig_.engine().FindGame("town").value();
    return game->edition()->GroupOf(PlayerSeed("town", Id(player))) == v1::GROUP_HOLDOUT;
  }
  static bool Shows(const v1::Interval& interval) {
    return interval.low() > 0 || interval.high() < 0;
  }
  static void ExpectNoEffect(const v1::GetSummaryResponse& summary) {
    EXPECT_FALSE(summary.uneven_groups());
    EXPECT_TRUE(summary.has_return_rate_difference());
    for (const auto* list : {&summary.measures(), &summary.metrics()}) {
      for (const v1::MeasureResult& measure : *list)
        EXPECT_FALSE(Shows(measure.difference())) << measure.DebugString();
    }
  }

  Rig rig_{{.background_fits = false, .clock_speed = kAnyJump}};
  std::mt19937 random_{7};
  int sessions_ = 0;
};

TEST_F(ExperimentTest, AHoldoutThatIsSetLateAndEndedInventsNothing) {
  RollOut(rig_, "shadow: true");
  EveryonePlays();
  rig_.Advance(absl::Hours(24));
  RollOut(rig_, "holdout: 0.2");
  uint64_t returned = 0;
  Play([&](int i) { return random_() % 5 < 2 && ++returned > 0 ? 1 + i % 5 : 0; });
  const v1::GetSummaryResponse running = SummaryNow(rig_);
  ExpectNoEffect(running);
  EXPECT_EQ(running.groups(0).players() + running.groups(1).players(), returned);
  EXPECT_EQ(running.experiment().number(), 3);

  rig_.Advance(absl::Minutes(1));
  RollOut(rig_, "");
  rig_.Advance(absl::Hours(24));
  EveryonePlays();
  rig_.Crash();
  const v1::GetSummaryResponse ended = SummaryNow(rig_);
  EXPECT_TRUE(ended.experiment().has_end_time());
  for (const int group : {0, 1})
    EXPECT_EQ(ended.groups(group).DebugString(), running.groups(group).DebugString());
  EXPECT_EQ(ended.experiments_size(), 4);
  EXPECT_EQ(SummaryNow(rig_, "experiment: 4").groups(0).players(), kPlayers);
  EXPECT_EQ(SummaryNow(rig_, "until: '2027-01-15'").experiment().number(), 2);
  EXPECT_FALSE(SummaryNow(rig_, "until: '2027-01-14'").has_experiment());
}

TEST_F(ExperimentTest, RoundingInventsNothing) {
  RollOut(rig_, "holdout: 0.2");
  for (const double price : {4.99, 0.1, 1e9 / 3}) {
    Play([](int) { return 3; }, [&](int) { return price; });
    ExpectNoEffect(SummaryNow(rig_));
  }
}

TEST_F(ExperimentTest, OtherEditsAndFitsLeaveItRunning) {
  RollOut(rig_, "holdout: 0.2");
  EveryonePlays();
  RollOut(rig_, "holdout: 0.2 max_probed_share: 0.5");
  ASSERT_TRUE(rig_.Fit().ok());
  rig_.Restart();
  EXPECT_EQ(SummaryNow(rig_).experiments_size(), 2);
  RollOut(rig_, "holdout: 0.2 shadow: true");
  EXPECT_EQ(SummaryNow(rig_).groups(0).players(), 0);
}

TEST_F(ExperimentTest, AReturnIsOnALaterDayAfterABreakAndCountsOnceThatDayIsOver) {
  RollOut(rig_, "holdout: 0.5");
  const auto share = [&](const std::string& name) {
    const v1::MeasureResult measure = MeasureNamed(SummaryNow(rig_), name);
    return std::pair(measure.players(), measure.treatment().value());
  };
  using testing::Pair;
  EveryonePlays();
  // The rig begins at 08:00.
  rig_.Advance(absl::Hours(16) - absl::Minutes(5));
  EveryonePlays();
  rig_.Advance(absl::Minutes(10));
  EveryonePlays();
  EXPECT_THAT(share("returnRate"), Pair(kPlayers, 0));
  rig_.Advance(absl::Hours(8));
  Play([&](int i) { return Held(i) ? 0 : 1; });
  EXPECT_THAT(share("returnRate"), Pair(kPlayers, 1));
  EXPECT_GT(SummaryNow(rig_).return_rate_difference().low(), 0.7);
  EXPECT_THAT(share("day1"), Pair(0, 0));
  rig_.Advance(absl::Hours(6 * 24));
  EXPECT_THAT(share("day1"), Pair(kPlayers, 1));
  rig_.Send(WholeSession("late", "s", 1));
  rig_.Advance(absl::Hours(23 * 24));
  EXPECT_THAT(share("day7"), Pair(kPlayers + 1, 0));
  EveryonePlays();
  EXPECT_THAT(share("day30"), Pair(0, 0));
  rig_.Advance(absl::Hours(24));
  EXPECT_THAT(share("day30"), Pair(kPlayers, 1));
}

TEST_F(ExperimentTest, EarlierPlayNarrowsTheIntervalAndALaterExperimentKeepsARealEffect) {
  std::normal_distribution<double> normal;
  std::vector<double> before(kPlayers);
  for (double& amount : before) amount = normal(random_);
  const auto one = [](int) { return 1; };
  const auto later = [&](int i) {
    return 10 + 0.8 * before[i] + 0.6 * normal(random_) + (Held(i) ? 0 : 0.5);
  };
  Play(one, [&](int i) { return 10 + before[i]; });
  for (const double holdout : {0.4, 0.5}) {
    rig_.Advance(absl::Hours(24));
    RollOut(rig_, absl::StrCat("holdout: ", holdout));
    Play(one, later);
    const v1::MeasureResult revenue = MeasureNamed(SummaryNow(rig_), "revenue");
    EXPECT_LT(revenue.difference().low(), 0.5);
    EXPECT_GT(revenue.difference().high(), 0.5);
    // Without the earlier play, the arms would add in quadrature.
    const double plain = std::hypot(revenue.treatment().high() - revenue.treatment().value(),
                                    revenue.holdout().high() - revenue.holdout().value());
    EXPECT_NEAR((revenue.difference().high() - revenue.difference().value()) / plain, 0.6, 0.06);
    EXPECT_EQ(MeasureNamed(SummaryNow(rig_, "label: 'on=phone'"), "revenue").players(),
              kPlayers / 3);
  }
}

TEST_F(ExperimentTest, BigSpendersInventNothingAndHideNothing) {
  RollOut(rig_, "holdout: 0.2");
  int spenders = 0;
  Play([](int) { return 1; },
       [&](int i) { return Held(i)           ? 1 + i % 3
                           : ++spenders <= 3 ? 90'000
                                             : 2 + i % 3; });
  const v1::MeasureResult revenue = MeasureNamed(SummaryNow(rig_), "revenue");
  EXPECT_FALSE(Shows(revenue.difference()));
  EXPECT_NEAR(revenue.difference().value(), revenue.treatment().value() - revenue.holdout().value(),
              1e-6);
  EXPECT_EQ(revenue.without_largest().players(), 3);
  EXPECT_GT(revenue.without_largest().difference().low(), 0.6);
  EXPECT_LT(revenue.without_largest().difference().low(), 1);
}

TEST_F(ExperimentTest, ExposedPlayersAndThoseWhomRetentionDropsStayInTheComparison) {
  v1::Game game = TownGame();
  game.mutable_rollout()->set_holdout(0.5);
  game.mutable_retention()->set_model_days(5);
  ASSERT_TRUE(rig_.Put(game).ok());
  Play([](int i) { return i % 2 == 0 ? 20 : 1; });
  // Those who play most are likeliest to see a friend's distraction.
  std::vector<v1::SessionEvents> entries;
  for (int i = 0; i < kPlayers; i += 2)
    entries.push_back(
        Entry(Id(i), "party", 1, {SceneEvent("inn", {"talk"}, {"read-1"}), EndEvent()}));
  ASSERT_TRUE(rig_.Ingest(entries).ok());
  EXPECT_GT(SummaryNow(rig_).groups(2).players(), 200);
  rig_.Advance(absl::Hours(24 * 10));
  ASSERT_TRUE(rig_.engine().ApplyRetention().ok());
  const v1::GetSummaryResponse summary = SummaryNow(rig_);
  EXPECT_EQ(summary.totals().players(), 0);
  EXPECT_EQ(MeasureNamed(summary, "actions").players(), kPlayers);
  ExpectNoEffect(summary);
}

TEST_F(ExperimentTest, SaysHowLongAnEffectTakesToShowAndFlagsUnevenGroups) {
  RollOut(rig_, "holdout: 0.5");
  rig_.Advance(absl::Hours(24));
  Play([&](int i) { return Held(i) && i % 2 == 0 ? 0 : 1 + i % 7; });
  rig_.Advance(absl::Hours(24));
  const v1::GetSummaryResponse summary = SummaryNow(rig_);
  EXPECT_TRUE(summary.uneven_groups());
  const v1::MeasureResult small = MeasureNamed(summary, "actions");
  const auto players = static_cast<double>(small.players());
  EXPECT_NEAR(small.days_to_show(), static_cast<double>(small.players_needed()) / players - 1,
              1e-6);
  EXPECT_NEAR(MeasureNamed(SummaryNow(rig_, "effect: 0.1"), "actions").players_needed(),
              small.players_needed() / 4.0, 1);
  EXPECT_TRUE(MeasureNamed(SummaryNow(rig_, "effect: 0.5"), "actions").has_days_to_show());
  EXPECT_EQ(MeasureNamed(SummaryNow(rig_, "effect: 0.5"), "actions").days_to_show(), 0);
}

TEST_F(ExperimentTest, TheHoldoutIsServedThePopulationsModelButNotInShadowMode) {
  EveryonePlays();
  ASSERT_TRUE(rig_.Fit().ok());
  rig_.Send(Entry("reader", "s", 1, Actions("read", 60)));
  for (const std::string rollout : {"", "holdout: 1 shadow: true"}) {
    RollOut(rig_, rollout);
    EXPECT_EQ(rig_.Player("reader")->favorite(), "read");
    EXPECT_FALSE(rig_.Player("reader")->has_own());
    EXPECT_FALSE(rig_.Send(Entry("reader", "s", 61, {})).holdout());
  }
  RollOut(rig_, "holdout: 1");
  const v1::GetPlayerResponse served = rig_.Player("reader").value();
  EXPECT_EQ(served.favorite(), "talk");
  EXPECT_EQ(served.preferences().at("read"), rig_.Player("p1")->preferences().at("read"));
  EXPECT_EQ(served.own().favorite(), "read");
  EXPECT_TRUE(rig_.Send(Entry("reader", "s", 61, {})).holdout());
  EXPECT_EQ(WholeExport(rig_, "reader").player().model().favorite(), "read");
}

TEST_F(ExperimentTest, ABadMetricCostsOnlyItselfAndABadRequestNamesItsCause) {
  std::vector<v1::Event> events;
  for (const char* metric : {"name: 'gems' value: 5", "value: 1", "name: 'gems' value: nan",
                             "name: 'gems' value: 2e15", "name: 'gems' value: -2"})
    events.push_back(FromText<v1::Event>(absl::StrCat("metric {", metric, "}")));
  EXPECT_EQ(rig_.Send(Entry("p", "s", 1, events)).rejected_size(), 3);
  EXPECT_EQ(rig_.Send(Entry("p", "s", 1, events)).duplicates(), 5);
  EXPECT_EQ(SummaryNow(rig_).metric_totals(0).ShortDebugString(),
            R"(name: "gems" sum: 3 events: 2)");
  EXPECT_EQ(rig_.Session("p", "s").events(4).event().metric().value(), -2);
  for (const auto& [more, cause] : {std::pair("since: '5/6/2027'", "since is"),
                                    {"since: '2027-02-01' until: '2027-01-31'", "must end after"},
                                    {"experiment: 9", "no experiment 9"},
                                    {"effect: -1", "effect must"}}) {
    const auto refused = rig_.queries().GetSummary(
        FromText<v1::GetSummaryRequest>(absl::StrCat("game: 'town' ", more)));
    EXPECT_THAT(std::string(refused.status().message()), testing::HasSubstr(cause));
  }
}

TEST_F(ExperimentTest, AnIdThatManyPeopleShareIsFlaggedAndLeftOut) {
  const std::string zeros = "00000000-0000-0000-0000-000000000000";
  rig_.Send(WholeSession(zeros, "s", 3));
  for (int round = 0; round < 4; ++round) {
    for (int device = 0; device < 10; ++device) {
      rig_.Send(Entry("default", absl::StrCat(device), 1 + round, Actions("talk", 1)));
      rig_.Send(Entry("two screens", absl::StrCat(device % 2), 1 + 5 * round + device / 2,
                      Actions("talk", 1)));
      rig_.Send(WholeSession("restless", absl::StrCat(round, device), 1));
    }
  }
  rig_.Crash();
  const v1::GetSummaryResponse summary = SummaryNow(rig_);
  ASSERT_EQ(summary.shared_ids_size(), 2);
  EXPECT_EQ(summary.shared_ids(0).ShortDebugString(), R"(name: "default" count: 10)");
  EXPECT_EQ(summary.shared_ids(1).name(), zeros);
  EXPECT_EQ(summary.groups(0).players(), 2);
  EXPECT_TRUE(rig_.Player(zeros)->shared());
}

TEST_F(ExperimentTest, ABacklogOfUnendedSessionsIsOnePersons) {
  for (int session = 0; session < 60; ++session) {
    rig_.Send(Entry("backlog", absl::StrCat(session), 1, Actions("talk", 2)));
    // Batches overlap, so that a session's end may come after the next one's start.
    if (session > 0) rig_.Send(Entry("backlog", absl::StrCat(session - 1), 3, Actions("talk", 2)));
  }
  const v1::GetSummaryResponse summary = SummaryNow(rig_);
  EXPECT_EQ(summary.shared_ids_size(), 0);
  EXPECT_EQ(summary.groups(0).players(), 1);
}

TEST_F(ExperimentTest, ACrowdTooLargeForItsSessionsToStayLiveIsShared) {
  for (int round = 0; round < 2; ++round) {
    for (int device = 0; device < 50; ++device)
      rig_.Send(Entry("default", absl::StrCat(device), 1 + round, Actions("talk", 1)));
  }
  EXPECT_TRUE(rig_.Player("default")->shared());
}

TEST_F(ExperimentTest, EverySpanOfDaysEqualsACountOfItsEvents) {
  constexpr int kDays = 7;
  struct Visit {
    int day;
    int player;
    bool phone;
    int actions;
  };
  std::vector<Visit> visits;
  for (int day = 0; day < kDays; ++day, rig_.Advance(absl::Hours(24))) {
    for (int i = 0; i < 25; ++i) {
      const Visit& visit = visits.emplace_back(
          Visit{day, static_cast<int>(random_() % 40), random_() % 2 == 0, 1 + i % 6});
      v1::SessionEvents entry = WholeSession(Id(visit.player), absl::StrCat(visits.size()),
                                             visit.actions, 2, visit.phone ? "phone" : "pc");
      entry.mutable_events(visit.actions)->set_play_time_ms(1'500);
      rig_.Send(entry);
    }
    if (day % 3 == 1) rig_.Crash();
    if (day % 3 == 2) rig_.Restart();
  }
  for (int first = 0; first < kDays; ++first) {
    for (int last = first; last < kDays; ++last) {
      for (const bool phone : {false, true}) {
        std::set<int> players;
        uint64_t sessions = 0;
        uint64_t actions = 0;
        for (const Visit& visit : visits) {
          if (visit.day < first || visit.day > last || (phone && !visit.phone)) continue;
          players.insert(visit.player);
          ++sessions;
          actions += visit.actions;
        }
        const std::string span =
            absl::StrCat("by_day: true since: '2027-01-", 15 + first, "' until: '2027-01-",
                         15 + last, "' label: '", phone ? "on=phone" : "", "'");
        const v1::GetSummaryResponse summary = SummaryNow(rig_, span);
        const v1::Totals& totals = summary.totals();
        EXPECT_EQ(std::tuple(totals.players(), totals.sessions(), totals.actions(),
                             totals.play_seconds(), summary.metric_totals(0).sum()),
                  std::tuple(players.size(), sessions, actions, 1.5 * sessions, 2.0 * sessions))
            << span;
        ASSERT_EQ(summary.days_size(), last - first + 1);
        EXPECT_EQ(summary.days(0).date(), absl::StrCat("2027-01-", 15 + first));
        if (first == last) {
          EXPECT_EQ(summary.days(0).totals().DebugString(), totals.DebugString());
        }
      }
    }
  }
}

TEST_F(ExperimentTest, APlayerWhoShiftsTwiceIsOneShiftedPlayerAndEachDayHasItsFavorite) {
  int seq = 1;
  for (const char* type : {"talk", "read", "eat"}) {
    rig_.Send(Entry("p", "s", std::exchange(seq, seq + 150), Actions(type, 150)));
    ASSERT_TRUE(rig_.engine().Checkpoint().ok());
    rig_.Advance(absl::Hours(24));
  }
  for (const char* span : {"", "since: '2027-01-16T12:00:00Z'", "until: '2027-01-17'"}) {
    EXPECT_EQ(TotalsNow(rig_, span).confirmed(), 2) << span;
    EXPECT_EQ(TotalsNow(rig_, span).shifted_players(), 1) << span;
  }
  EXPECT_EQ(TotalsNow(rig_, "until: '2027-01-16T00:00:00Z'").shifted_players(), 0);
  std::string favorites;
  const v1::GetSummaryResponse summary = SummaryNow(rig_, "by_day: true");
  for (const v1::Day& day : summary.days()) {
    for (const v1::NameCount& favorite : day.favorites())
      absl::StrAppend(&favorites, favorite.name(), favorite.count());
  }
  EXPECT_EQ(favorites, "talk1read1eat1");
}

}  // namespace
}  // namespace playvane
