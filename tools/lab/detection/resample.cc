#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/bots/scenario.h"
#include "playvane/v1/game.pb.h"
#include "tools/lab/detection/alarm_score.h"
#include "tools/lab/detection/log_game.h"
#include "tools/lab/driver.h"
#include "tools/lab/experiments.h"
#include "tools/lab/published_game.h"

namespace playvane::lab {
namespace {

// In the order of Table 5.2.
constexpr std::array<std::pair<const char*, v1::DetectorKind>, 4> kResampledDetectors = {{
    {"EE", v1::DETECTOR_KIND_ELLIPTIC_ENVELOPE},
    {"LOF", v1::DETECTOR_KIND_LOCAL_OUTLIER_FACTOR},
    {"SVM", v1::DETECTOR_KIND_ONE_CLASS_SVM},
    {"Shift score", v1::DETECTOR_KIND_SHIFT_SCORE},
}};

// The types of the actions on each side of the shift.
struct ActionPools {
  std::vector<int> before;
  std::vector<int> after;
  size_t players = 0;
};

ActionPools PoolActions(std::span<const Trace> traces, const ResampleOptions& resample) {
  ActionPools pools;
  for (const Trace& trace : traces) {
    if (trace.size() <= resample.shift_at) continue;
    ++pools.players;
    const size_t rest = trace.size() - resample.shift_at;
    const size_t end = resample.shift_at + std::min(rest, resample.after.value_or(rest));
    for (size_t i = 0; i < end; ++i) {
      (i < resample.shift_at ? pools.before : pools.after).push_back(trace[i].type);
    }
  }
  return pools;
}

// kNeutral if every action is.
int MostUsedType(const std::vector<int>& pool) {
  std::array<size_t, kMaxTypes> counts{};
  for (const int type : pool) {
    if (type != kNeutral) ++counts[type];
  }
  const auto most = std::ranges::max_element(counts);
  return *most == 0 ? kNeutral : static_cast<int>(most - counts.begin());
}

std::vector<Choice> DrawTrace(const ActionPools& pools, bool shifts, bots::Random random) {
  std::vector<Choice> trace(bots::Scenario::kTurns);
  for (int turn = 0; turn < bots::Scenario::kTurns; ++turn) {
    const std::vector<int>& pool =
        shifts && turn >= bots::Scenario::kShiftTurn ? pools.after : pools.before;
    trace[turn].type = pool[random.Below(pool.size())];
  }
  return trace;
}

void AddResampleColumn(const char* name, const AlarmScore& shift, const AlarmScore& steady,
                       Table& table) {
  const double hits = shift.alarmed.mean();
  const double false_alarms = steady.alarmed.mean();
  const std::array<Cell, 5> cells = {{{shift.turn.mean(), shift.turn.deviation()},
                                      {steady.turn.mean(), steady.turn.deviation()},
                                      {hits, shift.alarmed.deviation()},
                                      {1 - false_alarms, steady.alarmed.deviation()},
                                      {BalancedF1(hits, false_alarms)}}};
  table.columns.emplace_back(name);
  for (size_t row = 0; row < cells.size(); ++row) table.rows[row].cells.push_back(cells[row]);
}

}  // namespace

absl::StatusOr<Report> RunResample(const Options& options, const ActionLog& log,
                                   const ResampleOptions& resample) {
  PV_ASSIGN(v1::Game game, GameOfLog(log, resample.neutral_types));
  game = WithPublishedMethods(game);
  game.mutable_detector()->set_tuning(v1::TUNING_PEOPLE);
  PV_ASSIGN(const std::vector<Trace> traces, TracesOfLog(log, game));
  const ActionPools pools = PoolActions(traces, resample);
  if (pools.before.empty() || pools.after.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "no player has actions on both sides of a shift after ", resample.shift_at, " actions"));
  }
  const int favorite = MostUsedType(pools.before);

  Table table{.title = "Resampling test, laid out as Table 5.2",
              .label_columns = {"Measure"},
              .rows = {{.labels = {"Shift turn"}, .decimals = 1},
                       {.labels = {"No-shift turn"}, .decimals = 1},
                       {.labels = {"Shift accuracy"}},
                       {.labels = {"No-shift accuracy"}},
                       {.labels = {"F1"}}}};
  for (const auto& [name, kind] : kResampledDetectors) {
    game.mutable_detector()->set_kind(kind);
    PV_ASSIGN(const CompiledGame compiled, CompiledGame::Create(game));
    // Even runs have the shift. A run's seed gives every detector the same trace.
    const auto alarms = RunTrials(options, name, 2 * options.trials, [&](size_t run) {
      const auto trace = DrawTrace(pools, run % 2 == 0, bots::Random(options.seed, run));
      return FirstAlarmKnowing(compiled, StudiedActions(compiled, trace), favorite);
    });
    std::array<AlarmScore, 2> scores;
    for (size_t run = 0; run < alarms.size(); ++run) scores[run % 2].Add(alarms[run]);
    AddResampleColumn(name, scores[0], scores[1], table);
  }

  Report report{.experiment = "resample",
                .seed = options.seed,
                .trials = options.trials,
                .tables = {std::move(table)},
                .notes = log.notes};
  report.notes.push_back(absl::StrCat(
      "Pooled actions: ", pools.before.size(), " before the shift and ", pools.after.size(),
      " after it. Players who get past it: ", pools.players, " of ", log.players.size(), "."));
  if (favorite != kNeutral) {
    report.notes.push_back(absl::StrCat("The favourite before the shift is ",
                                        Quoted(game.action_types(favorite)), "."));
  }
  report.notes.emplace_back(
      "This applies the test of Vinogradov (2024) to this log. It does not reproduce that study, "
      "whose data is not public.");
  return report;
}

}  // namespace playvane::lab
