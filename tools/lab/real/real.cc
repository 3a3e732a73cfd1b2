#include "tools/lab/real/real.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "client/logs/log_game.h"
#include "server/games/ids.h"
#include "tools/analyze/prediction/scores.h"
#include "tools/lab/bootstrap.h"
#include "tools/lab/detection/log_game.h"
#include "tools/lab/detection/swap_stretches.h"
#include "tools/lab/driver.h"
#include "tools/lab/real/change_point.h"

namespace playvane::lab::real {
namespace {

using prediction::kHorizons;
using prediction::kLeastActions;
using prediction::kPredictorNames;
using prediction::Losses;
using prediction::Population;
using prediction::Predictor;
using prediction::Weights;
using enum prediction::Predictor;

// These bound a fold's time, and keep one long player from deciding its figures.
constexpr size_t kFoldActions = 80'000;
constexpr size_t kTrainingActionsEach = 1'500;
constexpr size_t kScoredActionsEach = 1'000;
constexpr size_t kPairedPlayers = 150;
constexpr size_t kCasesOfAKind = 600;
// The total variation between two players' mixes that makes a handover.
constexpr double kHandoverDistance = 0.25;
constexpr double kHighestLogBayesFactor = 64;
// In shares of changes found.
constexpr double kClearlyBehind = -0.05;
constexpr double kMostAlarmsWithNoProfile = 0.15;

enum CaseKind : uint8_t { kHandover, kSwap, kUntouched };
constexpr std::array kCaseColumns = {"Handovers found", "Swaps found", "Untouched that alarm"};
enum Watcher : uint8_t { kModel, kPlain, kContext };
constexpr std::array kWatcherNames = {"Playvane", "Plain change point", "Context change point"};

struct Fold;

// A stretch that a new player plays.
struct Case {
  const Fold* fold = nullptr;
  // Whose play it begins with, as an index in the log.
  size_t player = 0;
  Trace trace;
};

struct Fold {
  // Indexes in the log, in a random order.
  std::vector<size_t> players;
  // These two are fitted to the other fold.
  std::optional<CompiledGame> game;
  std::optional<Population> population;
  std::vector<Losses> losses;
  std::array<std::vector<Case>, kCaseColumns.size()> cases;
};

// For each kind of case, whether each player's cases alarmed.
using Alarmed = std::array<std::vector<PlayerSum>, kCaseColumns.size()>;

// Each player goes to the fold with less play so far. Those too short to score come last, so that
// both folds get some of the others.
std::array<Fold, 2> DealFolds(const ActionLog& log, std::span<const Trace> traces, uint64_t seed) {
  std::vector<std::tuple<bool, uint64_t, size_t>> order;
  for (size_t i = 0; i < traces.size(); ++i) {
    order.emplace_back(traces[i].size() < kLeastActions,
                       SubSeed(seed, StableHash(log.players[i].id)), i);
  }
  std::ranges::sort(order);
  std::array<Fold, 2> folds;
  std::array<size_t, 2> actions{};
  for (const auto& [is_short, hash, player] : order) {
    const size_t fold = actions[1] < actions[0] ? 1 : 0;
    folds[fold].players.push_back(player);
    actions[fold] += std::min(traces[player].size(), kTrainingActionsEach);
  }
  return folds;
}

// The first `each` actions of the fold's first players.
std::vector<Trace> FirstActions(std::span<const Trace> traces, const Fold& fold, size_t each) {
  std::vector<Trace> first;
  size_t actions = 0;
  for (const size_t player : fold.players) {
    const auto kept = std::span(traces[player]).first(std::min(traces[player].size(), each));
    first.emplace_back(kept.begin(), kept.end());
    if ((actions += kept.size()) >= kFoldActions) break;
  }
  return first;
}

// At most kCasesOfAKind of them, drawn without replacement.
template <typename Candidate>
std::vector<Candidate> DrawCases(std::vector<Candidate> candidates, SplitMix& random) {
  const size_t drawn = std::min(candidates.size(), kCasesOfAKind);
  for (size_t i = 0; i < drawn; ++i)
    std::swap(candidates[i], candidates[i + random.Below(candidates.size() - i)]);
  candidates.resize(drawn);
  return candidates;
}

// A mix is of all a player's actions, so that no pair is picked for the noise in one stretch.
std::vector<std::pair<size_t, size_t>> UnlikePairs(std::span<const Trace> traces,
                                                   const Fold& fold) {
  std::vector<std::pair<size_t, Weights>> mixes;
  std::vector<std::pair<size_t, size_t>> pairs;
  for (const size_t player : fold.players) {
    const Trace& trace = traces[player];
    if (trace.size() < SwapStretch::kLength || mixes.size() == kPairedPlayers) continue;
    Weights mix(kNeutral + 1);
    for (const Choice& choice : trace) mix[choice.type] += 1 / static_cast<double>(trace.size());
    for (const auto& [other, other_mix] : mixes) {
      double distance = 0;
      for (int type = 0; type <= kNeutral; ++type)
        distance += std::abs(mix[type] - other_mix[type]) / 2;
      if (distance >= kHandoverDistance)
        pairs.insert(pairs.end(), {{player, other}, {other, player}});
    }
    mixes.emplace_back(player, std::move(mix));
  }
  return pairs;
}

void CutCases(std::span<const Trace> traces, uint64_t seed, Fold& fold) {
  SplitMix random(seed);
  for (const auto& [first, second] : DrawCases(UnlikePairs(traces, fold), random)) {
    Trace trace(traces[second].begin(), traces[second].begin() + SwapStretch::kLength);
    std::copy_n(traces[first].begin(), SwapStretch::kSwapAt, trace.begin());
    fold.cases[kHandover].push_back({&fold, first, std::move(trace)});
  }
  std::vector<std::pair<size_t, std::span<const Choice>>> untouched;
  std::vector<std::pair<size_t, SwapStretch>> swaps;
  for (const size_t player : fold.players) {
    const Trace& trace = traces[player];
    for (const auto stretch : CutStretches(trace)) untouched.emplace_back(player, stretch);
    // A swapped action could be one that was not on offer.
    if (std::ranges::any_of(trace, [](const Choice& choice) { return choice.offer.known; }))
      continue;
    for (const SwapStretch& stretch : CutSwapStretches(trace, random.Next()))
      swaps.emplace_back(player, stretch);
  }
  for (const auto& [player, stretch] : DrawCases(std::move(untouched), random))
    fold.cases[kUntouched].push_back({&fold, player, Trace(stretch.begin(), stretch.end())});
  for (const auto& [player, stretch] : DrawCases(std::move(swaps), random))
    fold.cases[kSwap].push_back({&fold, player, stretch.Swapped()});
}

Alarmed WatchCases(std::span<const Fold> folds, const auto& alarms) {
  Alarmed alarmed;
  for (size_t kind = 0; kind < alarmed.size(); ++kind) {
    alarmed[kind].resize(folds[0].players.size() + folds[1].players.size());
    for (const Fold& fold : folds) {
      for (const Case& one : fold.cases[kind]) alarmed[kind][one.player].Add(alarms(one) ? 1 : 0);
    }
  }
  return alarmed;
}

// By Watcher. The model is `game`, or each fold's own if that is null. The baselines get the lowest
// thresholds at which no more untouched stretches alarm than with the model.
std::vector<Alarmed> CompareDetectors(std::span<const Fold> folds, const CompiledGame* game) {
  std::vector<Alarmed> results = {WatchCases(folds, [&](const Case& one) {
    const std::vector<size_t> alarms =
        AllAlarms(game != nullptr ? *game : *one.fold->game, one.trace);
    return !alarms.empty() && alarms.back() > SwapStretch::kSwapAt;
  })};
  double allowed = 0;
  for (const PlayerSum& player : results[kModel][kUntouched]) allowed += player.sum;
  std::vector<const Case*> untouched;
  for (const Fold& fold : folds) {
    for (const Case& one : fold.cases[kUntouched]) untouched.push_back(&one);
  }
  for (const Watcher watcher : {kPlain, kContext}) {
    const auto detector_at = [watcher](double level) {
      return [watcher, level](const Case* one) {
        return WatchForChangePoint(*one->fold->population, watcher == kContext,
                                   level * kHighestLogBayesFactor, one->trace);
      };
    };
    const auto watch = detector_at(LowestQuietLevel(untouched, allowed, detector_at));
    results.push_back(WatchCases(folds, [&](const Case& one) { return watch(&one).watched; }));
  }
  return results;
}

void AddPredictions(const Options& options, std::span<const Fold> folds, Report& report) {
  Table table{.title = "Prediction: log loss for each action, in nats",
              .label_columns = {"Predictor"},
              .columns = {"Next action", "Next 20"},
              .decimals = 3};
  for (size_t predictor = 0; predictor < kPredictorNames.size(); ++predictor) {
    table.rows.push_back({.labels = {kPredictorNames[predictor]}});
    for (size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
      std::vector<PlayerSum> players;
      for (const Fold& fold : folds) {
        for (const Losses& losses : fold.losses) players.push_back(losses[predictor][horizon]);
      }
      table.rows.back().cells.push_back(MeanOverPlayers(options, std::move(players)));
    }
  }
  const auto add_target = [&](const char* name, Predictor baseline, size_t horizon) {
    const double gap =
        table.rows[kServed].cells[horizon].value - table.rows[baseline].cells[horizon].value;
    if (!std::isnan(gap)) report.targets.push_back(Target::AtMost(name, gap, 0));
  };
  add_target("Next action: log loss less the Markov mixture's, at most", kMarkovMixture, 0);
  add_target("Next 20: log loss less the decayed counts', at most", kDecayedCounts, 1);
  report.tables.push_back(std::move(table));
}

void AddDetection(const Options& options, std::span<const Fold> folds, const CompiledGame& unfitted,
                  Report& report) {
  const auto results = RunTrials(options, "real: detection", 2, [&](size_t index) {
    return CompareDetectors(folds, index == 0 ? nullptr : &unfitted);
  });
  Table table{.title = "Detection: share of stretches with an alarm in actions 140 to 199",
              .label_columns = {"Profile", "Detector"},
              .columns = {kCaseColumns.begin(), kCaseColumns.end()},
              .decimals = 3};
  for (size_t index = 0; index < results.size(); ++index) {
    for (const Watcher watcher : {kModel, kPlain, kContext}) {
      table.rows.push_back({.labels = {index == 0 ? "Fitted" : "None", kWatcherNames[watcher]}});
      for (const std::vector<PlayerSum>& players : results[index][watcher])
        table.rows.back().cells.push_back(MeanOverPlayers(options, players));
    }
  }
  report.tables.push_back(std::move(table));
  for (const CaseKind kind : {kHandover, kSwap}) {
    for (const Watcher baseline : {kPlain, kContext}) {
      std::vector<PlayerSum> leads = results[0][kModel][kind];
      for (size_t i = 0; i < leads.size(); ++i) leads[i].sum -= results[0][baseline][kind][i].sum;
      const Cell lead = MeanOverPlayers(options, std::move(leads));
      if (!lead.interval) continue;
      report.targets.push_back(Target::AtLeast(
          absl::StrCat(kCaseColumns[kind], ", fitted: Playvane less ", kWatcherNames[baseline],
                       ", at the top of its interval, at least"),
          lead.interval->high, kClearlyBehind));
    }
  }
  if (const Cell alarms = MeanOverPlayers(options, results[1][kModel][kUntouched]);
      alarms.interval) {
    report.targets.push_back(Target::AtMost("No profile: untouched stretches that alarm, at most",
                                            alarms.value, kMostAlarmsWithNoProfile));
  }
}

void AddNotes(std::span<const Fold> folds, const CompiledGame& unfitted, Report& report) {
  for (size_t index = 0; index < folds.size(); ++index) {
    const Fold& fold = folds[index];
    const bool fitted = fold.game->rules().profile != unfitted.rules().profile;
    report.notes.push_back(absl::StrCat(
        "Fold ", index + 1, ". Players: ", fold.players.size(),
        ". Handovers: ", fold.cases[kHandover].size(), ". Swaps: ", fold.cases[kSwap].size(),
        ". Untouched stretches: ", fold.cases[kUntouched].size(), ".",
        fitted ? "" : " It has no profile, because the other fold has too little play."));
  }
  report.notes.insert(
      report.notes.end(),
      {"A stretch needs a player with 200 actions. Swaps need three types, and no known offers.",
       "Change points are set to alarm on no more untouched stretches than Playvane above them.",
       "Each fold is scored with what was fitted to the other. Brackets hold 95% intervals over "
       "players."});
}

}  // namespace

absl::StatusOr<Report> RunReal(const Options& options, const ActionLog& log,
                               const std::vector<std::string>& neutral_types) {
  PV_ASSIGN(const v1::Game definition, GameOfLog(log, neutral_types));
  PV_ASSIGN(const CompiledGame unfitted, CompiledGame::Create(definition));
  PV_ASSIGN(const std::vector<Trace> traces, TracesOfLog(log, definition));
  const auto scored = std::ranges::count_if(
      traces, [](const Trace& trace) { return trace.size() >= kLeastActions; });
  if (scored < 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        "holding players out needs two with ", kLeastActions, " actions each, and found ", scored));
  }

  std::array<Fold, 2> folds = DealFolds(log, traces, options.seed);
  ForEachTrial(options, "real: prediction", folds.size(), [&](size_t index) {
    Fold& fold = folds[index];
    const uint64_t seed = SubSeed(options.seed, index);
    const std::vector<Trace> training =
        FirstActions(traces, folds[1 - index], kTrainingActionsEach);
    fold.game = unfitted.FittedTo(training);
    fold.population.emplace(definition.action_types_size(), training);
    fold.losses =
        prediction::ScorePredictions(fold.game->edition(), *fold.population, training,
                                     FirstActions(traces, fold, kScoredActionsEach), seed);
    CutCases(traces, seed, fold);
  });
  Report report{
      .experiment = "real", .seed = options.seed, .trials = options.trials, .notes = log.notes};
  AddPredictions(options, folds, report);
  AddDetection(options, folds, unfitted, report);
  AddNotes(folds, unfitted, report);
  return report;
}

}  // namespace playvane::lab::real
