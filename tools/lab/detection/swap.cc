#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "base/try.h"
#include "server/games/ids.h"
#include "tools/lab/bootstrap.h"
#include "tools/lab/detection/log_game.h"
#include "tools/lab/detection/swap_stretches.h"
#include "tools/lab/detection/swap_threshold.h"
#include "tools/lab/driver.h"
#include "tools/lab/experiments.h"
#include "tools/lab/published_game.h"

namespace playvane::lab {
namespace {

constexpr size_t kSwapFolds = 4;
constexpr double kCalibratedShare = 0.05;
constexpr double kMostAlarmsByDefault = 0.15;
// A threshold is fitted to no more stretches than this, which bounds the time.
constexpr size_t kCalibrationStretches = 2'000;
constexpr double kHighestLogOdds = 40;
// The least threshold that a definition may give the shift score.
constexpr double kLowestScore = 0.001;

enum SwapMethod : uint8_t { kWithProfile, kWithoutProfile, kByShiftScore, kNoAlarms, kAllAlarms };
constexpr std::array kSwapMethodNames = {"Default, with a profile", "Default, no profile",
                                         "Shift score", "Never alarm", "Always alarm"};
constexpr size_t kRealSwapMethods = kByShiftScore + 1;

enum SwapMeasure : uint8_t { kFound, kAlarmed, kFoundByDefault, kAlarmedByDefault, kEverByDefault };
constexpr std::array kSwapMeasureNames = {"Found at 5%", "Untouched at 5%", "Found by default",
                                          "Untouched by default", "The same, actions 0 to 199"};
// By measure, a number of one player's stretches.
using SwapCounts = std::array<size_t, kSwapMeasureNames.size()>;

struct SwapPlayer {
  const Trace* trace = nullptr;
  std::vector<SwapStretch> stretches;
  size_t fold = 0;
  std::array<SwapCounts, kSwapMethodNames.size()> counts{};
};

StretchAlarms WatchStretch(const CompiledGame& game, std::span<const Choice> stretch) {
  // After an alarm the shift score refills its windows, which takes longer than the rest of the
  // stretch. So it skips as many actions as it can and still judge the first one after the swap.
  const DetectorRules& detector = game.rules().detector;
  const size_t skipped = detector.kind == DetectorKind::kShiftScore
                             ? SwapStretch::kSwapAt + 1 - WindowActions(detector)
                             : 0;
  const std::vector<size_t> alarms = AllAlarms(game, stretch.subspan(skipped));
  return {!alarms.empty(), !alarms.empty() && skipped + alarms.back() > SwapStretch::kSwapAt};
}

// The game with one of its detector's thresholds, from the lowest at level 0 to the highest at 1.
CompiledGame AtLevel(const CompiledGame& game, v1::Game definition, double level) {
  if (game.rules().detector.kind == DetectorKind::kStyleFilter) {
    return game.WithAlarmOdds(static_cast<float>(std::exp(level * kHighestLogOdds)));
  }
  definition.mutable_detector()->set_threshold(std::lerp(kLowestScore, 1.0, level));
  return CompiledGame::Create(definition).value();
}

// `game` with the threshold at which just under kCalibratedShare of `stretches` alarm.
CompiledGame Calibrated(const CompiledGame& game, const v1::Game& definition,
                        std::vector<std::span<const Choice>> stretches) {
  const double allowed = kCalibratedShare * static_cast<double>(stretches.size());
  const auto detector_at = [&](double level) {
    return std::bind_front(WatchStretch, AtLevel(game, definition, level));
  };
  return AtLevel(game, definition, LowestQuietLevel(std::move(stretches), allowed, detector_at));
}

// Fits the method to the players outside `fold`, and counts for those in it. The service must
// accept `definition`.
void TestFold(v1::Game definition, SwapMethod method, size_t fold, std::span<SwapPlayer> players) {
  if (method == kByShiftScore) definition = WithPublishedMethods(definition);
  CompiledGame game = CompiledGame::Create(definition).value();
  if (method == kWithProfile) {
    std::vector<Trace> traffic;
    for (const SwapPlayer& player : players) {
      if (player.fold != fold) traffic.push_back(*player.trace);
    }
    game = game.FittedTo(traffic);
  }
  std::vector<std::span<const Choice>> others;
  for (const SwapPlayer& player : players) {
    if (player.fold == fold) continue;
    for (const SwapStretch& stretch : player.stretches) others.push_back(stretch.untouched);
  }
  // Neighbours overlap, so an evenly spaced choice of them loses least.
  std::vector<std::span<const Choice>> kept(std::min(others.size(), kCalibrationStretches));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = others[i * others.size() / kept.size()];
  const CompiledGame calibrated = Calibrated(game, definition, std::move(kept));

  for (SwapPlayer& player : players) {
    if (player.fold != fold) continue;
    SwapCounts& counts = player.counts[method];
    for (const SwapStretch& stretch : player.stretches) {
      const Trace swapped = stretch.Swapped();
      const StretchAlarms by_default = WatchStretch(game, stretch.untouched);
      counts[kFound] += WatchStretch(calibrated, swapped).watched ? 1 : 0;
      counts[kAlarmed] += WatchStretch(calibrated, stretch.untouched).watched ? 1 : 0;
      counts[kFoundByDefault] += WatchStretch(game, swapped).watched ? 1 : 0;
      counts[kAlarmedByDefault] += by_default.watched ? 1 : 0;
      counts[kEverByDefault] += by_default.anywhere ? 1 : 0;
    }
  }
}

// In a random order, since a profile is fitted to the first traces that it is given.
std::vector<SwapPlayer> ChoosePlayers(const ActionLog& log, const std::vector<Trace>& traces,
                                      SwapOptions::Players half, uint64_t seed) {
  std::vector<std::pair<uint64_t, size_t>> order;
  for (size_t i = 0; i < traces.size(); ++i) {
    const uint64_t hash = StableHash(log.players[i].id);
    if (half == (hash % 2 == 0 ? SwapOptions::Players::kOdd : SwapOptions::Players::kEven))
      continue;
    order.emplace_back(SubSeed(seed, hash), i);
  }
  std::ranges::sort(order);
  std::vector<SwapPlayer> players;
  // Players with stretches and those without are counted apart, so each fold gets its share of
  // both.
  std::array<size_t, 2> dealt{};
  for (const auto& [player_seed, i] : order) {
    SwapPlayer player{&traces[i], CutSwapStretches(traces[i], player_seed)};
    player.fold = dealt[player.stretches.empty() ? 0 : 1]++ % kSwapFolds;
    player.counts[kAllAlarms].fill(player.stretches.size());
    players.push_back(std::move(player));
  }
  return players;
}

// A share of all stretches.
Cell SwapShare(const Options& options, const std::vector<SwapPlayer>& players, size_t method,
               size_t measure) {
  std::vector<PlayerSum> sums;
  for (const SwapPlayer& player : players) {
    sums.push_back({static_cast<double>(player.counts[method][measure]), player.stretches.size()});
  }
  return MeanOverPlayers(options, std::move(sums));
}

Table SwapTable(const Options& options, const std::vector<SwapPlayer>& players) {
  Table table{.title = "Swap test: share of stretches with an alarm in actions 140 to 199",
              .label_columns = {"Method"},
              .columns = {kSwapMeasureNames.begin(), kSwapMeasureNames.end()},
              .decimals = 3};
  for (size_t method = 0; method < kSwapMethodNames.size(); ++method) {
    table.rows.push_back({.labels = {kSwapMethodNames[method]}});
    for (size_t measure = 0; measure < kSwapMeasureNames.size(); ++measure) {
      table.rows.back().cells.push_back(SwapShare(options, players, method, measure));
    }
  }
  return table;
}

}  // namespace

absl::StatusOr<Report> RunSwap(const Options& options, const ActionLog& log,
                               const SwapOptions& swap) {
  PV_ASSIGN(const v1::Game definition, GameOfLog(log, swap.neutral_types));
  PV_ASSIGN(std::vector<Trace> traces, TracesOfLog(log, definition));
  // Swapped actions would contradict what was on offer.
  for (Trace& trace : traces) {
    for (Choice& choice : trace) choice.offer = {};
  }
  std::vector<SwapPlayer> players = ChoosePlayers(log, traces, swap.players, options.seed);
  const auto has_none = [](const SwapPlayer& player) { return player.stretches.empty(); };
  const size_t tested = players.size() - std::ranges::count_if(players, has_none);
  if (tested < 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("the swap test needs two players with ", SwapStretch::kLength,
                     " actions and three types each, and found ", tested));
  }
  const size_t folds = std::min(kSwapFolds, tested);
  ForEachTrial(options, "swap", kRealSwapMethods * folds, [&](size_t job) {
    const auto method = static_cast<SwapMethod>(job / folds);
    TestFold(definition, method, job % folds, players);
  });
  std::erase_if(players, has_none);

  Report report{.experiment = "swap",
                .seed = options.seed,
                .trials = options.trials,
                .tables = {SwapTable(options, players)},
                .notes = log.notes};
  size_t stretches = 0;
  for (const SwapPlayer& player : players) stretches += player.stretches.size();
  report.notes.insert(
      report.notes.end(),
      {absl::StrCat("Stretches: ", stretches, ", from ", tested, " of the log's ",
                    log.players.size(), " players, in ", folds, " folds."),
       "Found is for the swapped copies. At 5%, the threshold is the one at which that share of "
       "other players' untouched stretches alarm. By default, it is the service's own.",
       "Profiles are fitted to other players too. Brackets hold 95% intervals over players."});
  const std::vector<Row>& rows = report.tables[0].rows;
  report.targets.push_back(Target::AtLeast("Default, with a profile: swaps found at 5%, at least",
                                           rows[kWithProfile].cells[kFound].value, swap.target));
  for (const SwapMethod method : {kWithProfile, kWithoutProfile}) {
    report.targets.push_back(Target::AtMost(
        absl::StrCat(kSwapMethodNames[method], ": untouched stretches that alarm, at most"),
        rows[method].cells[kAlarmedByDefault].value, kMostAlarmsByDefault));
  }
  return report;
}

}  // namespace playvane::lab
