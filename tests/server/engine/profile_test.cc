#include <google/protobuf/util/message_differencer.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "server/engine/registry/stored_traces.h"
#include "server/fitting/fit_schedule.h"
#include "server/fitting/traces.h"
#include "tests/server/engine/rig.h"

namespace playvane {
namespace {

using ::google::protobuf::util::MessageDifferencer;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Players who never shift, in a town where everyone reads more in the library and eats in the inn.
std::vector<v1::SessionEvents> SteadyCrowd(int players, int actions, const std::string& session) {
  const std::vector<std::string> types = {"look", "talk", "read", "eat", "move"};
  std::vector<v1::SessionEvents> entries;
  for (int player = 0; player < players; ++player) {
    std::mt19937 random(player + 1000 * session.size());
    std::vector<v1::Event> events;
    bool library = false;
    for (int i = 0; i < actions; ++i) {
      if (i % 5 == 0) {
        library = random() % 2 == 0;
        events.push_back(SceneEvent(library ? "library" : "inn", types));
      }
      const size_t roll = random() % 10;
      const size_t type = roll < 5 ? player % 2 : roll < 8 ? (library ? 2 : 3) : random() % 5;
      events.push_back(ActionEvent(types[type]));
    }
    entries.push_back(Entry(absl::StrCat("p", player), session, 1, events));
  }
  return entries;
}

Traces Gather(Rig& rig) {
  EXPECT_TRUE(rig.engine().Checkpoint().ok());
  const std::shared_ptr<Game> game = rig.engine().FindGame("town").value();
  return GatherStoredTraces(rig.store(), *game, *game->edition()).value();
}

TEST(Profile, AFitNeedsAKnownGameAndEnoughActions) {
  Rig rig;
  EXPECT_TRUE(absl::IsNotFound(rig.Fit("city").status()));
  rig.Send(Entry("p", "s", 1, Actions("talk", kFitLeastActions - 1)));
  EXPECT_TRUE(absl::IsFailedPrecondition(rig.Fit().status()));
  EXPECT_THAT(rig.Fit().status().ToString(), HasSubstr(absl::StrCat("least ", kFitLeastActions)));
  EXPECT_FALSE(rig.Game().has_profile());
  rig.Send(Entry("p", "t", 1, Actions("look", 1)));
  EXPECT_EQ(rig.Fit().value().actions(), kFitLeastActions);
}

TEST(Profile, AFitLearnsLocationsWhateverTheDatabaseAndOrderOfArrival) {
  std::vector<v1::SessionEvents> crowd = SteadyCrowd(20, 150, "s");
  Rig first({.background_fits = false});
  ASSERT_TRUE(first.Ingest(crowd).ok());
  EXPECT_EQ(first.Fit().value().ShortDebugString(), "version: 1 players: 20 actions: 3000");
  EXPECT_EQ(first.Fit().value().version(), 1);
  const v1::GetGameResponse game = first.Game();
  EXPECT_EQ(game.revision(), 1);
  const auto& lifts = game.profile().at_location();
  EXPECT_GT(lifts.at("library").types().at("read"), 2 * lifts.at("inn").types().at("read"));

  Rig second({.background_fits = false}, TownGame(), 1);
  std::ranges::reverse(crowd);
  for (const v1::SessionEvents& entry : crowd) second.Send(entry);
  ASSERT_TRUE(second.Fit().ok());
  EXPECT_TRUE(MessageDifferencer::Equals(second.Game().profile(), game.profile()));
}

TEST(Profile, ARefitRaisesNoAlarmAndSurvivesACrash) {
  Rig rig({.timed_checkpoints = false, .background_fits = false});
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 150, "s")).ok());
  const size_t alarms = rig.Shifts().size();
  ASSERT_TRUE(rig.Fit().ok());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 2, "next")).ok());
  EXPECT_EQ(rig.Shifts().size(), alarms);

  // The journal then holds events that were applied under each of two profiles.
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 30, "later")).ok());
  v1::Profile edited = rig.Game().profile();
  edited.clear_at_location();
  ASSERT_TRUE(rig.Put(TownGame(), edited).ok());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(10, 30, "latest")).ok());
  const auto state = [&] {
    std::string text = rig.Game().DebugString();
    for (int i = 0; i < 20; ++i) text += rig.Player(absl::StrCat("p", i))->DebugString();
    return text;
  };
  const std::string before = state();
  rig.Crash();
  EXPECT_EQ(state(), before);
}

TEST(Profile, OnePutWithADefinitionActsAsTheFittedOneAndIsStoredOnce) {
  Rig fitted({.background_fits = false});
  ASSERT_TRUE(fitted.Ingest(SteadyCrowd(20, 100, "s")).ok());
  ASSERT_TRUE(fitted.Fit().ok());
  const v1::Profile profile = fitted.Game().profile();

  // Its slots are in another order, and so are its symbols.
  v1::Game game = TownGame();
  std::ranges::reverse(*game.mutable_action_types());
  Rig given({.background_fits = false}, game);
  const auto share = [](Rig& rig, const std::string& player) {
    rig.Send(Entry(player, "s", 1,
                   {SceneEvent("library", {}), ActionEvent("read"), ActionEvent("eat")}));
    return rig.Player(player)->preferences().at("read");
  };
  const double blank = share(given, "early");
  EXPECT_EQ(given.Put(game, profile).value(), 1);
  EXPECT_EQ(given.Put(game, profile).value(), 1);
  EXPECT_NEAR(share(given, "new"), share(fitted, "new"), 1e-4);
  EXPECT_LT(share(given, "new"), blank);

  game.add_action_types("sing");
  EXPECT_EQ(given.Put(game).value(), 2);
  given.Restart();
  EXPECT_TRUE(MessageDifferencer::Equals(given.Game().profile(), profile));
  EXPECT_THAT(given.Sql("SELECT profile_version FROM editions"), ElementsAre("0", "1", "1"));
  EXPECT_THAT(given.Sql("SELECT count(*) FROM profiles"), ElementsAre("1"));
}

TEST(Profile, ABadOneIsRefusedByName) {
  Rig rig;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"popularity {types {key: 'talk' value: 0}}", "popularity.types[\"talk\"]"},
           {"at_location {key: 'inn' value {types {key: 'eat' value: nan}}}",
            "atLocation[\"inn\"]"},
           {"at_location {key: '' value {}}", "a key of profile.atLocation"},
           {"after_neutral {types {key: 'talk' value: inf}}", "afterNeutral"},
           {"persistence {key: 'talk' value {by_run_length: 0.5}}", "must have 7"},
           {"neutral_persistence {by_run_length: [0, 0, 0, 0, 0, 0, 1]}", "neutralPersistence"},
           {"tastes {memory: 1}", "profile.tastes.styles"},
           {"alarm_rates [{per_thousand: 1}, {per_thousand: 2}]", "most alarms to fewest"}}) {
    const absl::Status status = rig.Put(TownGame(), FromText<v1::Profile>(text)).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
    EXPECT_THAT(status.ToString(), HasSubstr(cause));
  }
  EXPECT_EQ(rig.Game().profile_version(), 0);
}

TEST(Traces, FollowEachSessionsSceneInThePlayersOwnOrder) {
  Rig rig;
  rig.Send(Entry("p", "a", 1, {SceneEvent("inn", {"talk"}, {"read-1"}), ActionEvent("talk")}));
  rig.Send(Entry("p", "b", 1, {ActionEvent("eat")}));
  rig.Send(Entry("p", "a", 3, {ActionEvent("read", "read-1"), {}, ActionEvent("move")}));
  rig.Advance(absl::Hours(1));
  ASSERT_TRUE(rig.engine().Sweep().ok());
  rig.Send(Entry("p", "a", 6, {ActionEvent("look")}));

  const Traces traces = Gather(rig);
  std::vector<std::string> choices;
  for (const Choice& choice : traces.players.at(0)) {
    choices.push_back(absl::StrCat(choice.type, " of ", choice.offer.types, " at ",
                                   traces.locations.at(choice.location)));
  }
  EXPECT_THAT(choices, ElementsAre("1 of 6 at inn", "3 of 0 at ", "2 of 6 at inn", "64 of 2 at inn",
                                   "0 of 2 at inn"));
}

TEST(Traces, ABusyPlayerCrowdsOutNobody) {
  Rig rig({.background_fits = false});
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(9, 10, "s")).ok());
  rig.Send(Entry("busy", "s", 1, Actions("talk", 20'000)));
  rig.Send(Entry("busy", "s", 20'001, Actions("eat", 1)));
  const Traces traces = Gather(rig);
  EXPECT_EQ(traces.players.size(), 10);
  const Trace longest = std::ranges::max(traces.players, {}, &Trace::size);
  EXPECT_EQ(longest.size(), kFitActionsPerTrace);
  EXPECT_EQ(longest.back().type, 3);
}

TEST(BackgroundFits, FollowTrafficAcrossARestartAndOnlyForTheStyleFilter) {
  v1::Game published = TownGame();
  published.set_id("published");
  published.mutable_detector()->set_kind(v1::DETECTOR_KIND_SHIFT_SCORE);
  // It is the first game, so it would be the first to be fitted.
  Rig rig({}, published);
  ASSERT_TRUE(rig.Put(TownGame()).ok());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 40, "a")).ok());
  rig.Restart();
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 200, "a"), "published").ok());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 10, "bb")).ok());
  WaitUntil([&] { return rig.Game().profile_version() == 1; });
  EXPECT_EQ(rig.Game().profile().actions(), 1000);

  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 5, "ccc")).ok());
  rig.Advance(FitSchedule::kPeriod);
  WaitUntil([&] { return rig.Game().profile_version() == 2; });
  EXPECT_THAT(
      rig.Sql("SELECT DISTINCT CAST(id = 'town' AS integer) FROM profiles JOIN games USING (game)"),
      ElementsAre("1"));
}

TEST(BackgroundFits, AreDueOnGrowthAndThenHourlyWithNewTraffic) {
  const absl::Time start = absl::UnixEpoch();
  const absl::Time later = start + absl::Hours(1);
  FitSchedule schedule(start);
  EXPECT_FALSE(schedule.Due(999, 0, later));
  EXPECT_TRUE(schedule.Due(1'000, 0, start));
  EXPECT_FALSE(schedule.Due(40'000, /*fitted=*/50'000, later));
  schedule.Tried(3'000, start);
  EXPECT_FALSE(schedule.Due(5'999, 1'500, start));
  EXPECT_TRUE(schedule.Due(6'000, 1'500, start));
  EXPECT_FALSE(schedule.Due(3'000, 1'500, later));
  EXPECT_TRUE(schedule.Due(3'001, 1'500, later));
  schedule.Tried(kFitActions, start);
  EXPECT_FALSE(schedule.Due(100 * kFitActions, kFitActions, later - absl::Seconds(1)));
  EXPECT_TRUE(schedule.Due(100 * kFitActions, kFitActions, later));
}

TEST(BackgroundFits, FollowTheGrowthOfRealTimePlayUntilItHasMadeEnoughChoices) {
  const absl::Time now = absl::UnixEpoch();
  FitSchedule schedule(now);
  schedule.set_actions_per_choice(100);
  schedule.Tried(kFitActions, now);
  EXPECT_TRUE(schedule.Due(2 * kFitActions, 2'000, now));
  schedule.Tried(100 * kFitActions, now);
  EXPECT_FALSE(schedule.Due(200 * kFitActions, 2'000, now));
}

TEST(BackgroundFits, BeginEarlyInAGameOfOnePlayer) {
  Rig rig;
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(1, 1'000, "s")).ok());
  WaitUntil([&] { return rig.Game().profile_version() == 1; });
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(1, 1'000, "next")).ok());
  WaitUntil([&] { return rig.Game().profile_version() == 2; });
  EXPECT_EQ(rig.Game().profile().actions(), kFitActionsPerTrace);
}

TEST(BackgroundFits, MarkANewGameAsRealTimeInItsFirstMinuteAndWaitForChoices) {
  Rig rig;
  std::vector<v1::SessionEvents> entries;
  for (int player = 0; player < 12; ++player) {
    const bool fights = player < 3;
    std::vector<v1::Event> events;
    for (int ms = 0; ms < 40'000; ms += fights ? 100 : 2'000)
      events.emplace_back(ActionEvent(fights ? "eat" : "talk")).set_play_time_ms(ms);
    entries.push_back(Entry(absl::StrCat("p", player), "s", 1, events));
  }
  ASSERT_TRUE(rig.Ingest(entries).ok());
  WaitUntil([&] { return rig.Game().profile().real_time(); });
  EXPECT_FALSE(rig.Game().profile().has_tastes());
  EXPECT_FALSE(LacksTastes(rig.Game().profile()));
}

// As 0.1.2 gave it, from a larger game that has one more type and location.
v1::Profile EarlierProfile() {
  return FromText<v1::Profile>(R"(
    players: 900 actions: 90000 manners: 1 alarm_rates {per_thousand: 1 log_odds: 3}
    popularity {types {key: 'talk' value: 2} types {key: 'sing' value: 0.5}}
    at_location {key: 'library' value {types {key: 'read' value: 3}}}
    at_location {key: 'cellar' value {types {key: 'look' value: 9}}}
    neutral_persistence {by_run_length: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]})");
}

void ExpectEarlierLiftsAndFittedTastes(v1::Profile profile) {
  EXPECT_GT(profile.tastes().styles_size(), 1);
  EXPECT_GT(profile.alarm_rates_size(), 1);
  v1::Profile expected = EarlierProfile();
  expected.clear_manners();
  expected.clear_alarm_rates();
  profile.clear_version();
  profile.clear_tastes();
  profile.clear_alarm_rates();
  EXPECT_TRUE(MessageDifferencer::Equals(profile, expected)) << profile.DebugString();
}

v1::Game PinnedTown() {
  v1::Game game = TownGame();
  game.mutable_profile()->set_pinned(true);
  return game;
}

TEST(EarlierProfile, GetsItsTastesInTheBackgroundWhenPutAndAgainWhenRolledBackTo) {
  Rig rig;
  ASSERT_TRUE(rig.Put(TownGame(), EarlierProfile()).ok());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 60, "s")).ok());
  WaitUntil([&] { return rig.Game().profile_version() == 2; });
  ExpectEarlierLiftsAndFittedTastes(rig.Game().profile());

  const auto request = FromText<v1::RollBackGameRequest>("game: 'town' profile_version: 1");
  ASSERT_TRUE(
      Call<v1::RollBackGameResponse>([&](auto reply) { rig.engine().RollBackGame(request, reply); })
          .get()
          .ok());
  WaitUntil([&] { return rig.Game().profile_version() == 4; });
  rig.Restart();
  EXPECT_TRUE(rig.Game().game().profile().pinned());
  ExpectEarlierLiftsAndFittedTastes(rig.Game().profile());
}

TEST(EarlierProfile, GetsItsTastesOnceOnRequestWhilePinned) {
  Rig rig({.background_fits = false});
  ASSERT_TRUE(rig.Put(PinnedTown(), EarlierProfile()).ok());
  EXPECT_THAT(rig.Fit().status().ToString(), HasSubstr("needs at least"));
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 60, "s")).ok());
  EXPECT_EQ(rig.Fit().value().version(), 2);
  ExpectEarlierLiftsAndFittedTastes(rig.Game().profile());
  EXPECT_THAT(rig.Fit().status().ToString(), HasSubstr("is pinned"));

  // A blank profile is not an earlier one.
  ASSERT_TRUE(rig.Put(PinnedTown(), v1::Profile()).ok());
  EXPECT_THAT(rig.Fit().status().ToString(), HasSubstr("is pinned"));

  ASSERT_TRUE(rig.Put(TownGame(), EarlierProfile()).ok());
  ASSERT_TRUE(rig.Fit().ok());
  EXPECT_FALSE(rig.Game().profile().at_location().contains("cellar"));
}

TEST(EarlierProfile, HasItsTastesFittedUnderItsOwnLifts) {
  Rig rig({.background_fits = false}, PinnedTown());
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(20, 60, "s")).ok());
  const auto tastes_without = [&](const std::string& location) {
    v1::Profile profile = EarlierProfile();
    profile.mutable_at_location()->erase(location);
    EXPECT_TRUE(rig.Put(PinnedTown(), profile).ok());
    EXPECT_TRUE(rig.Fit().ok());
    return rig.Game().profile().tastes();
  };
  const v1::Tastes tastes = tastes_without("nowhere");
  EXPECT_TRUE(MessageDifferencer::Equals(tastes_without("cellar"), tastes));
  EXPECT_FALSE(MessageDifferencer::Equals(tastes_without("library"), tastes));
}

TEST(Traces, LeaveOutWhatWasMistakenForTurnsBeforeAPlayersFirstFight) {
  Rig rig({.background_fits = false});
  std::vector<v1::Event> events;
  for (int ms = 0; ms < 420'000; ms += ms < 300'000 ? 2'000 : 100)
    events.emplace_back(ActionEvent(ms < 300'000 ? "talk" : "eat")).set_play_time_ms(ms);
  rig.Send(Entry("p", "s", 1, events));
  EXPECT_LT(Gather(rig).players.at(0).size(), 10);
}

TEST(BackgroundFits, StoppingAnswersEveryRequest) {
  Rig rig;
  ASSERT_TRUE(rig.Ingest(SteadyCrowd(10, 100, "s")).ok());
  std::atomic<int> answered = 0;
  for (int i = 0; i < 50; ++i) {
    rig.engine().FitProfile(FromText<v1::FitProfileRequest>("game: 'town'"),
                            [&](const absl::StatusOr<v1::FitProfileResponse>& reply) {
                              answered += reply.ok() || absl::IsUnavailable(reply.status());
                            });
  }
  rig.Stop();
  EXPECT_EQ(answered, 50);
}

}  // namespace
}  // namespace playvane
