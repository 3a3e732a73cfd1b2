// Simulates many experiments, and counts how often their summaries are wrong.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/random.h"
#include "server/model/comparison.h"
#include "tools/lab/experiments.h"
#include "tools/lab/holdout/trial_game.h"

namespace playvane::lab {
namespace {

constexpr std::array kHoldoutShares = {0.05, 0.1, 0.2, 0.5};
// Planted: treated players act and play this much more, and spend twice that much more.
constexpr double kPlantedLift = 0.5;

double StandardNormal(SplitMix& random) {
  return std::sqrt(-2 * std::log(1 - random.Uniform())) *
         std::cos(2 * std::numbers::pi * random.Uniform());
}

bool Misses(const v1::Interval& interval, double truth = 0) {
  return interval.low() > truth || interval.high() < truth;
}

// People differ widely, come and go, and a few of the few who pay spend most of the money.
class Customer {
 public:
  explicit Customer(SplitMix& random)
      : first_day_(random.Uniform() < 0.6 ? 0 : random.Uniform() * 80),
        last_day_(first_day_ - 40 * std::log(1 - random.Uniform())),
        keenness_(0.03 + 0.7 * std::pow(random.Uniform(), 2)),
        appetite_(std::exp(0.8 * StandardNormal(random))),
        purse_(random.Uniform() < 0.08 ? 3 * std::pow(1 - random.Uniform(), -1 / 1.3) : 0) {}

  std::optional<DayOfPlay> PlayOn(int day, SplitMix& random) const {
    if (day < first_day_ || day > last_day_ || random.Uniform() >= keenness_) return std::nullopt;
    const double length = appetite_ * -std::log(1 - random.Uniform());
    const bool pays = purse_ > 0 && random.Uniform() < 0.2;
    return DayOfPlay{1.0 + random.Below(3), std::ceil(80 * length), 900 * length,
                     pays ? purse_ * std::exp(StandardNormal(random)) : 0};
  }

 private:
  double first_day_;
  double last_day_;
  double keenness_;
  double appetite_;
  double purse_;
};

struct Wrongs {
  bool any = false;
  bool uneven = false;
  bool naive = false;  // By a usual 95% interval for each difference.
  bool found = false;
};

// Adds what one day's summary gets wrong. `mean` is a player's untreated total so far.
void JudgeSummary(const v1::GetSummaryResponse& summary, double lift, const DayOfPlay& mean,
                  double days, Wrongs& wrongs) {
  wrongs.uneven |= summary.uneven_groups();
  const std::map<std::string, double> truths = {
      {"playSeconds", lift * mean.seconds},
      {"actions", lift * mean.actions},
      {"actionsPerSession", lift * mean.actions / mean.sessions}};
  for (const v1::MeasureResult& measure : summary.measures()) {
    if (!measure.has_difference()) continue;
    const v1::Interval& difference = measure.difference();
    wrongs.any |=
        Misses(difference, truths.contains(measure.name()) ? truths.at(measure.name()) : 0);
    wrongs.found |= difference.low() > 0;
    if (measure.name() != "playSeconds") continue;
    const double error = (difference.high() - difference.value()) /
                         AnytimeWidth(days, 0.025 / summary.measures_size());
    wrongs.naive |= std::abs(difference.value() - truths.at("playSeconds")) > 1.96 * error;
  }
  for (const v1::MeasureResult& metric : summary.metrics()) {
    wrongs.any |= metric.has_difference() && Misses(metric.difference(), 2 * lift * mean.revenue);
    wrongs.any |= lift == 0 && Misses(metric.without_largest().difference());
  }
}

// Shadow mode, and then one holdout and another, each for a random time, looked at daily.
Wrongs RunOneTest(uint64_t seed, double lift) {
  SplitMix random(seed);
  std::vector<Customer> customers;
  for (auto left = static_cast<int>(300 * std::pow(20, random.Uniform())); left > 0; --left)
    customers.emplace_back(random);
  TrialGame game(customers.size(), random.Next());
  Wrongs wrongs;
  int day = 0;
  for (int stage = 0, share = static_cast<int>(random.Below(4)); stage < 3;
       ++stage, share += 1 + static_cast<int>(random.Below(3))) {
    if (stage > 0) game.SetRollout(kHoldoutShares.at(share % kHoldoutShares.size()));
    std::vector<bool> enrolled(customers.size());
    DayOfPlay sum{.sessions = 0};
    double days = 0;
    for (const int end = day + 7 + static_cast<int>(random.Below(stage == 0 ? 14 : 35)); day < end;
         ++day) {
      for (size_t player = 0; player < customers.size(); ++player) {
        const std::optional<DayOfPlay> play = customers[player].PlayOn(day, random);
        if (!play) continue;
        enrolled[player] = true;
        ++days;
        sum = {sum.sessions + play->sessions, sum.actions + play->actions,
               sum.seconds + play->seconds, sum.revenue + play->revenue};
        const double more = game.Treated(player) ? lift : 0;
        game.Play(player, {play->sessions, play->actions * (1 + more), play->seconds * (1 + more),
                           play->revenue * (1 + 2 * more)});
      }
      const v1::GetSummaryResponse summary = game.EndDay();
      const auto n = static_cast<double>(std::ranges::count(enrolled, true));
      if (stage > 0)
        JudgeSummary(summary, lift,
                     {sum.sessions / n, sum.actions / n, sum.seconds / n, sum.revenue / n}, days,
                     wrongs);
    }
  }
  return wrongs;
}

// Players until an effect first shows: in play time and in revenue, and in revenue by a plain
// comparison that watches nothing else.
struct PlayersUntil {
  double seconds = 0;
  double revenue = 0;
  double alone = 0;
  double forecast = 0;  // For revenue, after five days.
};

// Each day a hundred players come back, whose play correlates at 0.8 with their earlier play. The
// game knows that only if `remembers` is set.
PlayersUntil RunToEffect(uint64_t seed, bool remembers) {
  constexpr size_t kDaily = 100;
  constexpr size_t kMost = 30'000;
  constexpr double kMean = 10;
  constexpr double kEffect = 0.15;
  SplitMix random(seed);
  TrialGame game(kMost, random.Next());
  std::vector<double> before(kMost);
  for (size_t player = 0; player < kMost; ++player) {
    before[player] = StandardNormal(random);
    if (remembers)
      game.Play(player, {.seconds = kMean + before[player], .revenue = kMean + before[player]});
  }
  game.EndDay();
  game.SetRollout(0.5);
  PlayersUntil until;
  std::array<OutcomeSums, 2> plain;
  for (size_t player = 0;
       player < kMost && (until.seconds == 0 || until.revenue == 0 || until.forecast == 0);
       ++player) {
    const bool treated = game.Treated(player);
    const double amount =
        kMean + 0.8 * before[player] + 0.6 * StandardNormal(random) + (treated ? kEffect : 0);
    game.Play(player, {.seconds = amount, .revenue = amount});
    plain.at(treated ? 0 : 1) += {1, amount, amount * amount};
    if ((player + 1) % kDaily != 0) continue;
    const v1::GetSummaryResponse summary = game.EndDay(kEffect / kMean);
    const auto players = static_cast<double>(player + 1);
    if (until.seconds == 0 && summary.measures(0).difference().low() > 0) until.seconds = players;
    if (until.revenue == 0 && summary.metrics(0).difference().low() > 0) until.revenue = players;
    if (until.alone == 0 &&
        DifferenceOf(plain[0], plain[1], AnytimeWidth(players, 0.05)).value_or(Bounds()).low > 0)
      until.alone = players;
    if (player + 1 == 5 * kDaily)
      until.forecast = static_cast<double>(summary.metrics(0).players_needed());
  }
  return until;
}

template <typename Results, typename Value>
double MeanOver(const Results& results, Value value) {
  double sum = 0;
  for (const auto& result : results) sum += std::invoke(value, result);
  return sum / static_cast<double>(results.size());
}

}  // namespace

absl::StatusOr<Report> RunHoldout(const Options& options) {
  Report report{.experiment = "holdout", .seed = options.seed, .trials = options.trials};
  Table wrong{.title = "Share of tests in which, on any day",
              .label_columns = {"World"},
              .columns = {"Any interval misses", "Groups are called uneven",
                          "A usual interval of play time misses", "A rise shows"},
              .decimals = 3};
  for (const double lift : {0.0, kPlantedLift}) {
    const char* world = lift == 0 ? "Nothing differs" : "Planted effects";
    const auto tests = RunTrials(options, world, options.trials, [&](size_t i) {
      return RunOneTest(SubSeed(options.seed + (lift == 0 ? 0 : 1'000), i), lift);
    });
    wrong.rows.push_back({{world},
                          {{MeanOver(tests, &Wrongs::any)},
                           {MeanOver(tests, &Wrongs::uneven)},
                           {MeanOver(tests, &Wrongs::naive)},
                           {MeanOver(tests, &Wrongs::found)}}});
    report.targets.push_back(
        Target::AtMost(std::string(world) + ": tests in which an interval ever misses",
                       MeanOver(tests, &Wrongs::any), 0.05));
  }

  const auto run = [&](bool remembers) {
    return RunTrials(options, "Players needed", std::max<size_t>(options.trials / 5, 10),
                     [&](size_t i) { return RunToEffect(SubSeed(options.seed, i), remembers); });
  };
  const std::vector<PlayersUntil> ours = run(true);
  const std::vector<PlayersUntil> plain = run(false);
  Table needed{.title = "Players until an effect shows, on average",
               .label_columns = {"Measure"},
               .columns = {"With earlier play", "Plain", "Ratio"},
               .decimals = 0};
  for (const auto& [name, own, other] :
       {std::tuple("Play time", &PlayersUntil::seconds, &PlayersUntil::seconds),
        {"Revenue", &PlayersUntil::revenue, &PlayersUntil::revenue},
        {"Revenue, against a plain test of it alone", &PlayersUntil::revenue,
         &PlayersUntil::alone}}) {
    const double ratio = MeanOver(ours, own) / MeanOver(plain, other);
    needed.rows.push_back(
        {{name},
         {{MeanOver(ours, own)}, {MeanOver(plain, other)}, {.value = ratio, .decimals = 2}}});
    report.targets.push_back(Target::AtMost(
        std::string(name) + ": players needed over a plain comparison's", ratio, 0.5));
  }
  report.targets.push_back(Target::AtLeast(
      "Effects that show by the forecast number of players",
      MeanOver(ours, [](const PlayersUntil& until) { return until.revenue <= until.forecast; }),
      0.7));
  report.tables = {wrong, needed};
  return report;
}

}  // namespace playvane::lab
