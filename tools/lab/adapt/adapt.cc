#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/random.h"
#include "base/try.h"
#include "tools/lab/adapt/service.h"
#include "tools/lab/adapt/thompson.h"
#include "tools/lab/adapt/wabbit.h"
#include "tools/lab/experiments.h"

namespace playvane::lab {
namespace adapt {
namespace {

// In each world. Nobody who is scored has played in a round of learning.
constexpr size_t kRounds = 3;
constexpr size_t kRoundPlayers = 24;
constexpr size_t kScoredPlayers = 24;
// Vowpal Wabbit's flags are chosen on the first so many worlds, since learning is slow.
constexpr size_t kTuningWorlds = 2;

constexpr char kFitted[] = "Rank, profile";
constexpr char kUnfitted[] = "Rank, no profile";
constexpr char kByPreferences[] = "Preferences alone, profile";
constexpr char kByPopulation[] = "Population, profile";
constexpr char kThompson[] = "Thompson sampling";
constexpr char kSharpThompson[] = "Thompson sampling, sharpened";
constexpr char kWabbit[] = "Vowpal Wabbit";

// One world and its players.
struct Trial {
  Trial(const Options& options, Stock stock, size_t index)
      : seed(SubSeed(options.seed, index)),
        world(World::Draw(stock, bots::Random(seed))),
        scored{&world, SubSeed(seed, 0), kScoredPlayers} {
    for (size_t round = 1; round <= kRounds; ++round)
      rounds.push_back({&world, SubSeed(seed, round), kRoundPlayers});
  }
  Trial(const Trial&) = delete;

  uint64_t seed;
  World world;
  Cohort scored;
  std::vector<Cohort> rounds;
};

using Scores = std::vector<Score>;
using Methods = std::vector<std::pair<std::string, Score>>;

// Adds up what `run` gives for each world.
absl::StatusOr<Scores> SumOverWorlds(const Options& options, Stock stock, const char* label,
                                     absl::FunctionRef<absl::StatusOr<Scores>(const Trial&)> run) {
  Scores sums;
  for (const absl::StatusOr<Scores>& world :
       RunTrials(options, label, options.trials,
                 [&](size_t index) { return run(Trial(options, stock, index)); })) {
    PV_TRY(world.status());
    sums.resize(world->size());
    for (size_t at = 0; at < sums.size(); ++at) sums[at] += (*world)[at];
  }
  return sums;
}

double RegretOf(const Score& score) { return score.all.regret(); }
size_t LeastRegret(const Scores& scores) {
  return std::ranges::min_element(scores, {}, RegretOf) - scores.begin();
}

// kFitted is first.
absl::StatusOr<Methods> ScoreService(const Options& options, Stock stock) {
  const auto run = [](const Trial& trial) -> absl::StatusOr<Scores> {
    PV_ASSIGN(const CompiledGame blank, CompileWorld(trial.world));
    const CompiledGame fitted = FitInRounds(blank, trial.rounds);
    const auto score = [&](const CompiledGame& game, Basis basis) {
      return trial.scored.Measure(
          [&](uint64_t seed) { return NewServiceRanker(game, basis, seed); });
    };
    return Scores{score(fitted, Basis::kPlayer), score(blank, Basis::kPlayer),
                  score(fitted, Basis::kPreferences), score(fitted, Basis::kPopulation)};
  };
  PV_ASSIGN(const Scores sums, SumOverWorlds(options, stock, "Playvane", run));
  return Methods{{kFitted, sums[0]},
                 {kUnfitted, sums[1]},
                 {kByPreferences, sums[2]},
                 {kByPopulation, sums[3]}};
}

void AddTables(const std::string& title, const Methods& methods, Report& report) {
  Table whole{.title = title,
              .label_columns = {"Method"},
              .columns = {"Regret", "Favourite off offer", "Proportional", "Greedy", "Restless",
                          "No bursts", "Bursts"},
              .decimals = 3};
  Table shifts{.title = title + ": favourite off offer, by scenes since a shift",
               .label_columns = {"Method"},
               .decimals = 3};
  for (const int first : Score::kBands) shifts.columns.push_back(absl::StrCat("From ", first));
  for (const auto& [name, score] : methods) {
    Row& row = whole.rows.emplace_back(Row{{name}, {{RegretOf(score)}, {score.all.off_offer()}}});
    for (const Tally& tally : score.by_rule) row.cells.push_back({tally.regret()});
    for (const Tally& tally : score.by_bursts) row.cells.push_back({tally.regret()});
    Row& after = shifts.rows.emplace_back(Row{{name}});
    for (const Tally& tally : score.after_shift) after.cells.push_back({tally.off_offer()});
  }
  report.tables.push_back(std::move(whole));
  report.tables.push_back(std::move(shifts));
}

absl::Status AddLikeItems(const Options& options, Report& report) {
  PV_ASSIGN(Methods methods, ScoreService(options, Stock::kAlike));
  const Tally ours = methods.front().second.all;
  for (const bool sharpened : {false, true}) {
    const std::vector<ThompsonSettings> grid = ThompsonGrid(sharpened);
    const auto run = [&](const Trial& trial) {
      Scores scores;
      for (const ThompsonSettings& settings : grid) {
        scores.push_back(trial.scored.Measure(
            [&](uint64_t seed) { return NewThompson(trial.world.types, settings, seed); }));
      }
      return scores;
    };
    const char* name = sharpened ? kSharpThompson : kThompson;
    PV_ASSIGN(const Scores sums, SumOverWorlds(options, Stock::kAlike, name, run));
    const size_t best = LeastRegret(sums);
    methods.emplace_back(name, sums[best]);
    report.notes.push_back(absl::StrFormat(
        "%s: the best of %d settings has a discount of %g, a prior of Beta(%g, %g), and counts a "
        "scene as %g.",
        name, grid.size(), grid[best].discount, grid[best].prior_takes, grid[best].prior_passes,
        grid[best].evidence));
    report.targets.push_back(Target::AtMost(absl::StrCat("Regret over that of ", name, ", at most"),
                                            ours.regret() / RegretOf(sums[best]), 0.55));
    report.targets.push_back(
        Target::AtMost(absl::StrCat("Favourite off offer over that of ", name, ", at most"),
                       ours.off_offer() / sums[best].all.off_offer(), 2.0 / 3));
  }
  AddTables("Like items", methods, report);
  return absl::OkStatus();
}

// Its score with the best flags and exploration, which it adds a note on.
absl::StatusOr<Score> ScoreWabbit(const Options& options, Stock stock, const std::string& python,
                                  const std::string& title, Report& report) {
  const std::vector<Exploration> explorations = WabbitExplorations();
  const auto score = [&](const Options& worlds, const std::string& flags) {
    return SumOverWorlds(worlds, stock, kWabbit, [&](const Trial& trial) -> absl::StatusOr<Scores> {
      PV_ASSIGN(const std::vector<double> weights, TrainWabbit(python, flags, trial.rounds));
      Scores scores;
      for (const Exploration& exploration : explorations) {
        scores.push_back(trial.scored.Measure(
            [&](uint64_t seed) { return NewWabbit(trial.world, weights, exploration, seed); }));
      }
      return scores;
    });
  };
  Options tuning = options;
  tuning.trials = std::min(options.trials, kTuningWorlds);
  std::map<double, std::string> flags_by_regret;
  for (const std::string& flags : WabbitLearners()) {
    PV_ASSIGN(const Scores sums, score(tuning, flags));
    flags_by_regret.emplace(RegretOf(sums[LeastRegret(sums)]), flags);
  }
  const std::string& flags = flags_by_regret.begin()->second;
  PV_ASSIGN(const Scores sums, score(options, flags));
  const size_t best = LeastRegret(sums);
  report.notes.push_back(
      absl::StrFormat("%s: %s does best with %s, an epsilon of %g and a temperature of %g.", title,
                      kWabbit, flags, explorations[best].epsilon, explorations[best].temperature));
  return sums[best];
}

absl::Status AddUnequalItems(const Options& options, Stock stock, const std::string& python,
                             Report& report) {
  const std::string title = stock == Stock::kTiring ? "200 items that tire" : "200 items that last";
  // First, so that a wrong path fails at once.
  Score wabbit;
  if (!python.empty()) {
    PV_ASSIGN(wabbit, ScoreWabbit(options, stock, python, title, report));
  }
  PV_ASSIGN(Methods methods, ScoreService(options, stock));
  if (python.empty()) {
    report.notes.push_back(absl::StrCat(title, ": ", kWabbit, " and its target need --vw."));
  } else {
    methods.emplace_back(kWabbit, wabbit);
    report.targets.push_back(
        Target::AtMost(absl::StrCat(title, ": regret over that of ", kWabbit, ", at most"),
                       RegretOf(methods.front().second) / RegretOf(wabbit), 0.5));
  }
  AddTables(title, methods, report);
  return absl::OkStatus();
}

}  // namespace
}  // namespace adapt

absl::StatusOr<Report> RunAdapt(const Options& options, const AdaptOptions& parts) {
  Report report{.experiment = "adapt", .seed = options.seed, .trials = options.trials};
  report.notes.emplace_back(
      "Regret is 1 less the slate's true weight over the best slate's. The last five columns give "
      "it for kinds of player.");
  if (parts.alike) PV_TRY(adapt::AddLikeItems(options, report));
  if (parts.lasting)
    PV_TRY(adapt::AddUnequalItems(options, adapt::Stock::kLasting, parts.wabbit, report));
  if (parts.tiring)
    PV_TRY(adapt::AddUnequalItems(options, adapt::Stock::kTiring, parts.wabbit, report));
  return report;
}

}  // namespace playvane::lab
