#include <array>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "playvane/v1/game.pb.h"
#include "server/fitting/fit_schedule.h"
#include "server/games/definition.h"
#include "tools/lab/detection/realtime_run.h"
#include "tools/lab/experiments.h"
#include "tools/lab/quantile.h"

namespace playvane::lab {
namespace {

// Players in each world: those that profiles are fitted to, and those that are scored.
constexpr size_t kTimedTraffic = 24;
constexpr size_t kTimedPlayers = 24;
constexpr size_t kProbedPlayers = 8;
// When paced by action, a player makes a hundred times as many choices, so only the first few are
// played.
constexpr size_t kByActionPlayers = 4;
constexpr std::array kHourlyBudgets = {0.02, 0.2};

struct Pacing {
  const char* name;
  v1::PaceMode mode;
  bool turn_based = false;
  bool in_loop = false;
  // Whether the server may not mark the game as real-time, as in a game of one player.
  bool unmarked = false;
};
constexpr Pacing kInTurns{"Turn-based", v1::PACE_MODE_UNSPECIFIED, true, true};
constexpr Pacing kDefaultPace{"Default", v1::PACE_MODE_UNSPECIFIED, false, true};
constexpr Pacing kByTimePace{"By time", v1::PACE_MODE_BY_TIME, false, true};
constexpr std::array kPacings = {
    kInTurns, kDefaultPace, kByTimePace,
    Pacing{"Default, unmarked", v1::PACE_MODE_UNSPECIFIED, false, false, true},
    Pacing{"By action", v1::PACE_MODE_BY_ACTION}};
constexpr std::array kProfileLabels = {"None", "Fitted"};

constexpr char kAllWorlds[] = "All";
constexpr char kRestlessWorlds[] = "Moves in episodes";
constexpr char kLongWorlds[] = "Long episodes";
constexpr char kShortWorlds[] = "Short episodes";
constexpr double kLongEpisodeMs = 85'000;
constexpr char kProbedWorlds[] = "Probed";
constexpr char kBudgetedWorlds[] = "Budgeted";

// The group of worlds, the pacing or budget, and the profile's label.
using TimedCase = std::tuple<std::string, std::string, std::string>;
using TimedRuns = std::map<TimedCase, std::vector<TimedRun>>;
using TimedScores = std::map<TimedCase, TimedScore>;

v1::Game DefineTimedGame(const bots::TimedWorld& world, v1::PaceMode mode) {
  v1::Game game;
  game.set_id("world");
  game.mutable_pace()->set_mode(mode);
  for (size_t type = 0; type < world.gaps_ms.size(); ++type) {
    game.add_action_types(absl::StrCat("type", type));
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(absl::StrCat("object", type));
    distraction.set_type(absl::StrCat("type", type));
  }
  return game;
}

// Every other player shifts, and one in four is steady and favours dialogue.
std::vector<bots::TimedPlayer> DrawTimedPlayers(const bots::TimedWorld& world, size_t count,
                                                bots::Random random) {
  const size_t types = world.gaps_ms.size();
  std::vector<bots::TimedPlayer> players;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i % 4 == 0 ? bots::TimedWorld::kDialogue : random.Below(types);
    std::optional<int> next;
    if (i % 2 == 1) next = static_cast<int>((first + 1 + random.Below(types - 1)) % types);
    players.push_back(bots::TimedPlayer::Draw(world, static_cast<int>(first), next, random));
  }
  return players;
}

// Every other player shifts to the type that the world lacks.
std::vector<bots::TimedPlayer> DrawProbedPlayers(const bots::TimedWorld& world,
                                                 bots::Random random) {
  const size_t missing = world.gaps_ms.size() - 1;
  std::vector<bots::TimedPlayer> players;
  for (size_t i = 0; i < kProbedPlayers; ++i) {
    const auto first = static_cast<int>(random.Below(missing));
    const auto next = i % 2 == 1 ? std::optional(static_cast<int>(missing)) : std::nullopt;
    players.push_back(bots::TimedPlayer::Draw(world, first, next, random));
  }
  return players;
}

// When the server would mark a game as real-time, if `players` were its first and began together.
// It looks once their first events are in a checkpoint, and again whenever the traffic has doubled.
std::optional<uint64_t> MarkedMs(const CompiledGame& game, const bots::TimedWorld& world,
                                 std::span<const bots::TimedPlayer> players, TimedStaging staging) {
  constexpr uint64_t kFirstLookMs = 30'000;
  constexpr uint64_t kLastLookMs = 86'400'000;  // Everyone has finished by then.
  if (game.rules().pace.mode != PaceMode::kAuto) return std::nullopt;
  std::vector<TimedTrace> traces;
  traces.reserve(players.size());
  for (const bots::TimedPlayer& player : players)
    traces.push_back(TraceTimed(game, world, player, staging));
  for (uint64_t now_ms = kFirstLookMs; now_ms <= kLastLookMs; now_ms *= FitSchedule::kGrowth) {
    RealTimeVote vote;
    for (const TimedTrace& trace : traces) {
      vote.Add(trace.bursting_ms <= now_ms,
               trace.turn_based_ms <= now_ms ? RealTimeVote::kTurnBasedChoices : 0);
    }
    if (vote.real_time()) return now_ms;
  }
  return std::nullopt;
}

absl::StatusOr<TimedRuns> RunTimedWorld(uint64_t seed, size_t index) {
  const uint64_t world_seed = bots::Random(seed, index).Below(UINT32_MAX);
  bots::Random random(world_seed);
  const auto world = bots::TimedWorld::Draw(/*restless=*/index % 3 == 2, random);
  const auto traffic = DrawTimedPlayers(world, kTimedTraffic, bots::Random(world_seed, 1));
  const auto scored = DrawTimedPlayers(world, kTimedPlayers, bots::Random(world_seed, 2));
  const auto probed = DrawProbedPlayers(world, bots::Random(world_seed, 3));
  std::vector<bots::TimedPlayer> steady = scored;
  std::erase_if(steady, [](const bots::TimedPlayer& player) { return player.shifts(); });

  const auto fit = [&](const CompiledGame& defined, const Pacing& pacing, TimedStaging staging) {
    const bool marked = !pacing.unmarked && MarkedMs(defined, world, traffic, staging);
    const CompiledGame game = marked ? defined.RealTime() : defined;
    std::vector<Trace> traces;
    traces.reserve(traffic.size());
    for (const auto& player : traffic)
      traces.push_back(TraceTimed(game, world, player, staging).choices);
    return game.FittedTo(traces);
  };
  TimedRuns runs;
  const auto play = [&](const std::vector<std::string>& groups, const std::string& name,
                        const Pacing& pacing, const std::array<CompiledGame, 2>& games,
                        std::span<const bots::TimedPlayer> players, TimedStaging staging) {
    for (size_t i = 0; i < games.size(); ++i) {
      staging.marked_ms =
          pacing.unmarked ? std::nullopt : MarkedMs(games[i], world, players, staging);
      for (const bots::TimedPlayer& player : players) {
        const TimedRun run = PlayTimed(games[i], world, player, staging);
        for (const std::string& group : groups)
          runs[{group, name, kProfileLabels[i]}].push_back(run);
      }
    }
  };

  std::vector<std::string> groups = {
      kAllWorlds, world.episode_ms > kLongEpisodeMs ? kLongWorlds : kShortWorlds};
  if (world.restless) groups.emplace_back(kRestlessWorlds);
  for (const Pacing& pacing : kPacings) {
    v1::Game definition = DefineTimedGame(world, pacing.mode);
    PV_ASSIGN(const CompiledGame game, CompiledGame::Create(definition));
    const TimedStaging staging{.turn_based = pacing.turn_based};
    const CompiledGame fitted = fit(game, pacing, staging);
    const size_t count = pacing.mode == v1::PACE_MODE_BY_ACTION ? kByActionPlayers : scored.size();
    play(groups, pacing.name, pacing, {game, fitted}, std::span(scored).first(count), staging);
    if (pacing.in_loop) {
      const TimedStaging probing{.turn_based = pacing.turn_based, .probes = true};
      play({kProbedWorlds}, pacing.name, pacing, {game, fit(game, pacing, probing)}, probed,
           probing);
    }
    // An hourly budget implies this mode, so the profile is the same.
    if (pacing.mode != kByTimePace.mode) continue;
    for (const double budget : kHourlyBudgets) {
      definition.mutable_detector()->set_false_alarms_per_hour(budget);
      PV_ASSIGN(const CompiledGame hourly, CompiledGame::Create(definition));
      play({kBudgetedWorlds}, absl::StrCat(budget), pacing,
           {hourly, hourly.WithProfile(*fitted.rules().profile, FalseAlarmBudget(definition))},
           steady, staging);
    }
  }
  return runs;
}

double MedianOrNan(const std::vector<double>& values) {
  return values.empty() ? std::numeric_limits<double>::quiet_NaN() : Quantile(values, 0.5);
}

Cell WholeCell(double value) { return {.value = value, .decimals = 0}; }

void AddPacingTables(TimedScores& scores, Report& report) {
  Table time{"Players who never shift, against their shares of time",
             {"Pace", "Profile"},
             {"Dialogue lovers", "Modelled so", "Favourite right", "Distance"}};
  Table shifts{"Shifts, with median delays",
               {"Pace", "Profile"},
               {"Shifts", "Found", "False alarms an hour", "F1", "Minutes", "Episodes"}};
  Table loop{"The whole loop: shifts to a type that only distractions offer",
             {"Pace", "Profile"},
             {"Shifts", "Found", "Recovered", "Steady and right", "Distractions a player"}};
  Table worlds{"The default pace, by kind of world",
               {"Worlds", "Profile"},
               {"Modelled so", "Distance", "F1", "F1 by time", "F1 in turns"}};
  for (const char* profile : kProfileLabels) {
    for (const Pacing& pacing : kPacings) {
      const TimedScore& all = scores[{kAllWorlds, pacing.name, profile}];
      time.rows.push_back({{pacing.name, profile},
                           {WholeCell(static_cast<double>(all.dialogue.count())),
                            {all.dialogue.mean()},
                            {all.favorite.mean()},
                            {all.distance.mean()}}});
      shifts.rows.push_back({{pacing.name, profile},
                             {WholeCell(static_cast<double>(all.found.count())),
                              {all.found.mean()},
                              {.value = all.false_alarms / all.hours, .decimals = 3},
                              {.value = all.F1(), .decimals = 3},
                              WholeCell(MedianOrNan(all.delay_minutes)),
                              WholeCell(MedianOrNan(all.delay_episodes))}});
      if (!pacing.in_loop) continue;
      const TimedScore& probed = scores[{kProbedWorlds, pacing.name, profile}];
      loop.rows.push_back({{pacing.name, profile},
                           {WholeCell(static_cast<double>(probed.found.count())),
                            {probed.found.mean()},
                            {probed.recovered.mean()},
                            {probed.favorite.mean()},
                            {.value = probed.distractions.mean(), .decimals = 1}}});
    }
    for (const char* group : {kShortWorlds, kLongWorlds, kRestlessWorlds}) {
      const TimedScore& part = scores[{group, kDefaultPace.name, profile}];
      worlds.rows.push_back({{group, profile},
                             {{part.dialogue.mean()},
                              {part.distance.mean()},
                              {part.F1()},
                              {scores[{group, kByTimePace.name, profile}].F1()},
                              {scores[{group, kInTurns.name, profile}].F1()}}});
    }
  }
  report.tables.insert(report.tables.end(), {time, shifts, worlds, loop});
}

void AddPacingTargets(TimedScores& scores, Report& report) {
  for (const Pacing& pacing : {kDefaultPace, kByTimePace}) {
    for (const char* profile : kProfileLabels) {
      const TimedScore& timed = scores[{kAllWorlds, pacing.name, profile}];
      const std::string setting = absl::StrCat(", pace: ", pacing.name, ", profile: ", profile);
      report.targets.push_back(
          Target::AtLeast("Dialogue lovers modelled so" + setting, timed.dialogue.mean(), 0.95));
      report.targets.push_back(
          Target::AtMost("F1 short of turn-based play's" + setting,
                         scores[{kAllWorlds, kInTurns.name, profile}].F1() - timed.F1(), 0.05));
    }
  }
}

void AddBudgetTable(TimedScores& scores, Report& report) {
  Table table{"False alarms of players who never shift, under falseAlarmsPerHour",
              {"Budget", "Profile"},
              {"Hours", "An hour", "Share of budget"}};
  for (const char* profile : kProfileLabels) {
    for (const double budget : kHourlyBudgets) {
      const TimedScore& score = scores[{kBudgetedWorlds, absl::StrCat(budget), profile}];
      const double rate = score.steady_alarms / score.steady_hours;
      table.rows.push_back(
          {{absl::StrCat(budget), profile},
           {WholeCell(score.steady_hours), {.value = rate, .decimals = 3}, {rate / budget}}});
      report.targets.push_back(Target::AtMost(
          absl::StrCat("False alarms an hour with a budget of ", budget, ", profile: ", profile),
          rate, budget));
    }
  }
  report.tables.push_back(std::move(table));
}

}  // namespace

absl::StatusOr<Report> RunRealtime(const Options& options) {
  TimedScores scores;
  for (const absl::StatusOr<TimedRuns>& world :
       RunTrials(options, "Worlds", options.trials,
                 [&](size_t index) { return RunTimedWorld(options.seed, index); })) {
    if (!world.ok()) return world.status();
    for (const auto& [key, runs] : *world) {
      for (const TimedRun& run : runs) run.AddTo(scores[key]);
    }
  }
  Report report{.experiment = "realtime", .seed = options.seed, .trials = options.trials};
  AddPacingTargets(scores, report);
  AddPacingTables(scores, report);
  AddBudgetTable(scores, report);
  report.notes = {
      "Turn-based rows are the same players and episodes, with one action for each episode.",
      "With no profile, a world's players begin together, and the game is marked as real-time when "
      "the server would mark it. In the unmarked rows it never is.",
      "The first alarm after a shift finds it, and every other alarm is false."};
  return report;
}

}  // namespace playvane::lab
