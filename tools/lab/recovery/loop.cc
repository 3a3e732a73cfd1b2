#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/mutex.h"
#include "base/random.h"
#include "base/try.h"
#include "client/bots/game_definition.h"
#include "client/bots/random_world.h"
#include "tools/lab/experiments.h"
#include "tools/lab/published_game.h"
#include "tools/lab/recovery/loop_session.h"

namespace playvane::lab {
namespace {

// Players in each world: those that the profile is fitted to, and those that each part scores.
constexpr size_t kLoopTraffic = 24;
constexpr size_t kLoopPlayers = 12;
// The baseline gets whichever of these lengths of recovery, in actions, serves it best.
constexpr std::array<uint32_t, 8> kRecoveryLengths = {5, 20, 50, 100, 200, 350, 600, 1000};
constexpr uint32_t kAlwaysAlarmLength = 20;
// A favourite given this confidence or more should be right at least as often.
constexpr double kHighConfidence = 0.9;
constexpr LoopOptions kAsking = {.asks_confidence = true};

constexpr char kDefaultUnfitted[] = "Default, no profile";
constexpr char kDefaultFitted[] = "Default, profile";
constexpr char kDefaultSilenced[] = "Default, never alarm";
constexpr char kNeverAlarm[] = "Published, never alarm";
constexpr char kAlwaysAlarm[] = "Published, always alarm";
constexpr char kOracle[] = "Oracle";

std::string BaselineName(uint32_t length) { return absl::StrCat("Published, ", length, " turns"); }

using ByMethod = std::map<std::string, LoopBreakdown>;

struct LoopResults {
  ByMethod steady;
  ByMethod shifting;
};

// Each world is added as it ends, since a long run's would not all fit in memory.
struct LoopTotals {
  Mutex mutex;
  absl::Status status ABSL_GUARDED_BY(mutex);
  LoopResults sum ABSL_GUARDED_BY(mutex);
};

void AddBreakdown(const LoopBreakdown& part, LoopBreakdown& sum) {
  for (const auto& [group, tally] : part) sum[group] += tally;
}

// Shift score and CUCB with replacement, with recoveries of exactly `length` actions.
absl::StatusOr<CompiledGame> CompileBaseline(v1::Game game, uint32_t length) {
  game = WithPublishedMethods(std::move(game));
  game.mutable_detector()->set_find_unmet(false);
  v1::BanditSettings& bandit = *game.mutable_bandit();
  bandit.set_run_to_budget(true);
  bandit.set_max_actions(length);
  bandit.set_per_recovery(length * BanditRules().per_scene + 1);
  return CompiledGame::Create(game);
}

// Some players of one world, who play the same way under every method.
class Cohort {
 public:
  // They take each number of shifts up to `most_shifts` in turn.
  Cohort(const bots::World& world, size_t size, size_t most_shifts, bots::Random random)
      : world_(world), seed_(random.Below(UINT32_MAX)) {
    for (size_t i = 0; i < size; ++i) {
      players_.push_back(bots::RandomPlayer::Draw(world, i % (most_shifts + 1), random));
    }
  }

  LoopBreakdown Score(const CompiledGame& game, LoopOptions options = {}) const {
    LoopBreakdown sum;
    for (size_t i = 0; i < players_.size(); ++i) {
      AddBreakdown(Play(game, i, options).breakdown, sum);
    }
    return sum;
  }

  LoopBreakdown ScoreOracle() const {
    LoopBreakdown sum;
    for (size_t i = 0; i < players_.size(); ++i) {
      AddBreakdown(PlayOracleSession(world_, players_[i], SubSeed(seed_, i)), sum);
    }
    return sum;
  }

  std::vector<Trace> Traffic(const CompiledGame& game) const {
    std::vector<Trace> traces(players_.size());
    for (size_t i = 0; i < players_.size(); ++i) traces[i] = Play(game, i, {}).trace;
    return traces;
  }

 private:
  LoopSession Play(const CompiledGame& game, size_t index, LoopOptions options) const {
    return PlayLoopSession(game, world_, players_[index], SubSeed(seed_, index), options);
  }

  const bots::World& world_;
  uint64_t seed_;
  std::vector<bots::RandomPlayer> players_;
};

absl::StatusOr<LoopResults> RunWorld(uint64_t seed, const LoopParts& parts) {
  constexpr size_t kShifts = bots::RandomPlayer::kMaxShifts;
  bots::Random random(seed);
  const bots::World world = bots::RandomWorld(random);
  const v1::Game definition = bots::DefineGame(world, "world");
  PV_ASSIGN(const CompiledGame game, CompiledGame::Create(definition));
  const CompiledGame fitted =
      game.FittedTo(Cohort(world, kLoopTraffic, kShifts, bots::Random(seed, 2)).Traffic(game));

  LoopResults results;
  if (parts.steady) {
    const Cohort steady(world, kLoopPlayers, 0, bots::Random(seed, 3));
    results.steady = {{kDefaultUnfitted, steady.Score(game, kAsking)},
                      {kDefaultFitted, steady.Score(fitted, kAsking)}};
  }
  if (!parts.shifts) return results;
  const Cohort cohort(world, kLoopPlayers, kShifts, bots::Random(seed, 4));
  ByMethod& scores = results.shifting;
  scores[kDefaultUnfitted] = cohort.Score(game, kAsking);
  scores[kDefaultFitted] = cohort.Score(fitted, kAsking);
  scores[kDefaultSilenced] = cohort.Score(game.Silenced());
  if (parts.oracle) scores[kOracle] = cohort.ScoreOracle();
  for (const uint32_t length : kRecoveryLengths) {
    PV_ASSIGN(const CompiledGame baseline, CompileBaseline(definition, length));
    scores[BaselineName(length)] = cohort.Score(baseline);
    if (length != kAlwaysAlarmLength) continue;
    scores[kNeverAlarm] = cohort.Score(baseline.Silenced());
    scores[kAlwaysAlarm] = cohort.Score(baseline.Silenced(), {.always_alarm = true});
  }
  return results;
}

double Ratio(uint64_t count, uint64_t of) {
  return of == 0 ? std::numeric_limits<double>::quiet_NaN()
                 : static_cast<double>(count) / static_cast<double>(of);
}
double PerThousand(uint64_t count, const LoopTally& tally) {
  return 1000 * Ratio(count, tally.turns);
}
double WrongPercent(const LoopTally& tally) { return 100 * Ratio(tally.wrong_turns, tally.turns); }
double RightWhenConfident(const LoopTally& tally) {
  const Answers answers = tally.AnswersFrom(kHighConfidence);
  return Ratio(answers.right, answers.asked);
}

// `players` says who they are.
void ReportCalibration(const ByMethod& scores, const char* players, Report& report) {
  const auto& bands = LoopTally::kConfidenceBands;
  Table table{.title = absl::StrCat("The favourite's confidence: ", players),
              .label_columns = {"Method", "Confidence"},
              .columns = {"Share of turns", "Share right"},
              .decimals = 3};
  for (const char* method : {kDefaultUnfitted, kDefaultFitted}) {
    const LoopTally& all = scores.at(method).at(EveryTurn());
    for (size_t band = 0; band < bands.size(); ++band) {
      const Answers& answers = all.answers[band];
      const double top = band + 1 < bands.size() ? bands[band + 1] : 1;
      table.rows.push_back({{method, absl::StrCat(bands[band], " to ", top)},
                            {{Ratio(answers.asked, all.AnswersFrom(0).asked)},
                             {Ratio(answers.right, answers.asked)}}});
    }
    report.targets.push_back(Target::AtLeast(
        absl::StrCat(method, ": ", players, "' favourites right at a confidence of ",
                     kHighConfidence, " or more, at least"),
        RightWhenConfident(all), kHighConfidence));
  }
  report.tables.push_back(std::move(table));
}

void ReportSteady(const ByMethod& scores, Report& report) {
  for (const char* method : {kDefaultUnfitted, kDefaultFitted}) {
    Table table{.title = absl::StrCat("Steady players, in 1,000 actions: ", method),
                .label_columns = {"By", "Group"},
                .columns = {"Alarms", "Their distractions", "UNMET records", "UNMET distractions",
                            "Wrong %", "Right if confident"}};
    for (const auto& [group, tally] : scores.at(method)) {
      table.rows.push_back({{group.first, group.second},
                            {{PerThousand(tally.alarms, tally)},
                             {PerThousand(tally.distractions - tally.unmet_distractions, tally)},
                             {PerThousand(tally.unmet_records, tally)},
                             {PerThousand(tally.unmet_distractions, tally)},
                             {WrongPercent(tally)},
                             {RightWhenConfident(tally)}}});
    }
    report.tables.push_back(std::move(table));
    const auto add_target = [&](const LoopGroup& group, const std::string& whose) {
      const auto found = scores.at(method).find(group);
      // A short run may have drawn no such player.
      const LoopTally tally = found != scores.at(method).end() ? found->second : LoopTally();
      report.targets.push_back(Target::AtMost(
          absl::StrCat(method, ": steady players' alarms in 1,000 actions", whose, ", at most"),
          PerThousand(tally.alarms, tally), kDefaultAlarmBudget));
    };
    add_target(EveryTurn(), "");
    add_target({"Bursts", bots::BurstsName(bots::Bursts::kGeometric)}, ", with geometric bursts");
    add_target({"Bursts", bots::BurstsName(bots::Bursts::kHeavyTailed)},
               ", with heavy-tailed bursts");
  }
  ReportCalibration(scores, "steady players", report);
}

Table LoopTable(std::string title, std::vector<std::string> label_columns) {
  return {.title = std::move(title),
          .label_columns = std::move(label_columns),
          .columns = {"Wrong %", "Distractions", "For UNMET", "Found", "Alarms per found",
                      "Other alarms", "Median delay"}};
}

Row LoopRow(std::vector<std::string> labels, const LoopTally& tally) {
  return {std::move(labels),
          {{WrongPercent(tally)},
           {PerThousand(tally.distractions, tally)},
           {PerThousand(tally.unmet_distractions, tally)},
           {Ratio(tally.found(), tally.shifts)},
           {Ratio(tally.timely_alarms, tally.found())},
           {PerThousand(tally.alarms - tally.timely_alarms, tally)},
           {tally.MedianDelay()}}};
}

void ReportShifting(const ByMethod& scores, Report& report) {
  const auto all = [&](const std::string& method) -> const LoopTally& {
    return scores.at(method).at(EveryTurn());
  };
  const std::string baseline =
      BaselineName(std::ranges::min(kRecoveryLengths, {}, [&](uint32_t length) {
        return all(BaselineName(length)).wrong_turns;
      }));
  std::vector<std::string> compared = {kDefaultUnfitted, kDefaultFitted, baseline};
  if (scores.contains(kOracle)) compared.emplace_back(kOracle);

  Table summary = LoopTable("The whole loop", {"Method"});
  for (const std::string& method : compared) summary.rows.push_back(LoopRow({method}, all(method)));
  for (const char* method : {kDefaultSilenced, kNeverAlarm, kAlwaysAlarm}) {
    summary.rows.push_back(LoopRow({method}, all(method)));
  }
  report.tables.push_back(std::move(summary));

  Table search =
      LoopTable("The search for the published loop's best length of recovery", {"Method"});
  for (const uint32_t length : kRecoveryLengths) {
    search.rows.push_back(LoopRow({BaselineName(length)}, all(BaselineName(length))));
  }
  report.tables.push_back(std::move(search));

  for (const std::string& method : compared) {
    Table table = LoopTable("The whole loop by group: " + method, {"By", "Group"});
    for (const auto& [group, tally] : scores.at(method)) {
      table.rows.push_back(LoopRow({group.first, group.second}, tally));
    }
    report.tables.push_back(std::move(table));
  }

  for (const char* method : {kDefaultUnfitted, kDefaultFitted}) {
    report.targets.push_back(
        Target::AtMost(absl::StrCat(method, ": wrong turns over the published loop's, at most"),
                       Ratio(all(method).wrong_turns, all(baseline).wrong_turns), 1.0 / 3));
    report.targets.push_back(
        Target::AtMost(absl::StrCat(method, ": distractions over the published loop's, at most"),
                       Ratio(all(method).distractions, all(baseline).distractions), 0.25));
  }
  ReportCalibration(scores, "shifting players", report);
  report.notes.push_back(absl::StrCat(
      "Published is the shift score and CUCB with replacement. Always alarm restarts it every ",
      kAlwaysAlarmLength, " turns."));
  report.notes.push_back(absl::StrCat(
      "An alarm within ", LoopTally::kFindTurns,
      " turns of a shift finds it. Other alarms and distractions are for 1,000 turns."));
  if (!scores.contains(kOracle)) return;
  report.notes.emplace_back(
      "The oracle knows how players are drawn, and each one's sharpness, agent, bursts and memory "
      "of recent turns. It infers their preferences and shifts, and raises no alarms.");
  report.notes.push_back(absl::StrFormat(
      "The oracle has %.3f of the published loop's wrong turns, for %.3f of its distractions.",
      Ratio(all(kOracle).wrong_turns, all(baseline).wrong_turns),
      Ratio(all(kOracle).distractions, all(baseline).distractions)));
}

}  // namespace

absl::StatusOr<Report> RunLoop(const Options& options, const LoopParts& parts) {
  LoopTotals totals;
  const size_t worlds = parts.steady || parts.shifts ? options.trials : 0;
  ForEachTrial(options, "Worlds", worlds, [&](size_t trial) {
    const absl::StatusOr<LoopResults> world = RunWorld(SubSeed(options.seed, trial), parts);
    const MutexLock lock(totals.mutex);
    totals.status.Update(world.status());
    if (!world.ok()) return;
    for (const auto& [method, part] : world->steady) AddBreakdown(part, totals.sum.steady[method]);
    for (const auto& [method, part] : world->shifting)
      AddBreakdown(part, totals.sum.shifting[method]);
  });
  const MutexLock lock(totals.mutex);
  PV_TRY(totals.status);

  Report report{.experiment = "loop", .seed = options.seed, .trials = options.trials};
  if (parts.steady) ReportSteady(totals.sum.steady, report);
  if (parts.story) PV_TRY(AddStoryAlarms(options, report));
  if (parts.shifts) ReportShifting(totals.sum.shifting, report);
  return report;
}

}  // namespace playvane::lab
