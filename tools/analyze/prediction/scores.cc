#include "tools/analyze/prediction/scores.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "base/random.h"
#include "tools/analyze/prediction/recorded_choice.h"

namespace playvane::prediction {
namespace {

// About this many points are drawn, which bounds the time.
constexpr double kTuningPoints = 3'000;
constexpr double kScoredPoints = 10'000;
// So that one surprise cannot decide a mean.
constexpr double kLeastChance = 1e-4;
// Both are in actions.
constexpr std::array kHalfLives = {2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 1024.0, 1e9};
constexpr std::array kPriors = {1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0};
constexpr int kMixtureRounds = 40;
constexpr size_t kParts = 6;
using ByPart = std::array<double, kParts>;

// A prediction is made just before the action `at` of a player's trace.
struct Point {
  size_t player = 0;
  size_t at = 0;
};

std::vector<Point> DrawPoints(std::span<const Trace> traces, double wanted, SplitMix& random) {
  std::vector<Point> points;
  for (size_t player = 0; player < traces.size(); ++player) {
    for (size_t at = kFirstPrediction; at + kHorizons.back() <= traces[player].size(); ++at) {
      if (traces[player][at].type != kNeutral) points.push_back({player, at});
    }
  }
  const double share = wanted / static_cast<double>(std::max<size_t>(points.size(), 1));
  std::erase_if(points, [&](const Point&) { return random.Uniform() >= share; });
  return points;
}

// The actions that a prediction is scored on.
Trace Ahead(std::span<const Trace> traces, Point point, size_t horizon) {
  Trace ahead;
  std::ranges::copy_if(std::span(traces[point.player]).subspan(point.at, horizon),
                       std::back_inserter(ahead),
                       [](const Choice& choice) { return choice.type != kNeutral; });
  return ahead;
}

double LogLoss(const Trace& ahead, const auto& chance) {
  double loss = 0;
  for (const Choice& choice : ahead) loss -= std::log(std::max(chance(choice), kLeastChance));
  return loss / static_cast<double>(ahead.size());
}

double LogLoss(const Trace& ahead, const Weights& weights) {
  return LogLoss(ahead, [&](const Choice& choice) { return Chance(weights, choice); });
}

struct Served {
  Weights preferences;  // What GetPlayer would answer.
  Weights next_action;
};

// At each of `points`, which are in order.
std::vector<Served> ServedAt(const Edition& game, std::span<const Trace> traces,
                             std::span<const Point> points) {
  const TypeSymbols symbols = SymbolsOf(game);
  std::vector<Served> served;
  while (served.size() < points.size()) {
    const size_t index = points[served.size()].player;
    ScratchPlayer player(/*seed=*/0);
    const PlayerModel& model = player.player().model();
    size_t at = 0;
    for (const Point& point : points.subspan(served.size())) {
      if (point.player != index) break;
      for (; at < point.at; ++at)
        ReplayChoice(traces[index][at], symbols, game, /*session=*/0, player);
      Served& now = served.emplace_back(Served{model.Preferences(game.rules()).shares});
      Choice next = traces[index][at];
      for (next.type = 0; next.type < game.rules().slots; ++next.type)
        now.next_action.push_back(model.Forecast(game.rules(), next));
    }
  }
  return served;
}

// The player's decayed counts at each of `points`, which are in order.
std::vector<Tally> CountsAt(const Weights& shares, double half_life, std::span<const Trace> traces,
                            std::span<const Point> points) {
  const double keep = std::exp2(-1 / half_life);
  std::vector<Tally> counts;
  Point last;
  for (const Point& point : points) {
    const bool fresh = counts.empty() || point.player != last.player;
    Tally tally = fresh ? Tally(shares.size()) : counts.back();
    for (size_t at = fresh ? 0 : last.at; at < point.at; ++at) {
      for (double& count : tally.taken) count *= keep;
      for (double& count : tally.expected) count *= keep;
      tally.Add(traces[point.player][at], shares);
    }
    counts.push_back(std::move(tally));
    last = point;
  }
  return counts;
}

// The player's own weights, as if they had also made `prior` choices just as the population does.
Weights Shrunk(Weights shares, const Tally& counts, double prior) {
  for (size_t type = 0; type < shares.size(); ++type) {
    const double made_up = prior * shares[type];
    shares[type] *= (counts.taken[type] + made_up) / (counts.expected[type] + made_up);
  }
  return shares;
}

// The half-life and prior with the least loss on the longer horizon.
std::pair<double, double> TuneDecay(const Weights& shares, std::span<const Trace> traces,
                                    std::span<const Point> points) {
  std::pair<double, double> best;
  double least = std::numeric_limits<double>::infinity();
  for (const double half_life : kHalfLives) {
    const std::vector<Tally> counts = CountsAt(shares, half_life, traces, points);
    for (const double prior : kPriors) {
      double loss = 0;
      for (size_t i = 0; i < points.size(); ++i) {
        loss +=
            LogLoss(Ahead(traces, points[i], kHorizons.back()), Shrunk(shares, counts[i], prior));
      }
      if (loss < least) best = {half_life, prior};
      least = std::min(least, loss);
    }
  }
  return best;
}

// The parts of the Markov mixture at one point: the player's own weights and the population's, with
// and without the lifts of the location and the previous action.
class MarkovParts {
 public:
  MarkovParts(const Population& population, const Weights& own, const Trace& trace, size_t at) {
    const Weights& shares = population.shares();
    const uint32_t location = trace[at].location;
    const int previous = trace[at - 1].type;
    parts_ = {own,
              population.Lifted(own, location, previous),
              shares,
              population.Lifted(shares, location, previous),
              population.Lifted(shares, location, Population::kAny),
              population.Lifted(shares, Population::kAny, previous)};
  }

  ByPart Chances(const Choice& choice) const {
    ByPart chances;
    for (size_t part = 0; part < kParts; ++part) chances[part] = Chance(parts_[part], choice);
    return chances;
  }

 private:
  std::array<Weights, kParts> parts_;
};

double Mixed(const ByPart& mix, const ByPart& chances) {
  return std::inner_product(mix.begin(), mix.end(), chances.begin(), 0.0);
}

// The parts' shares, by expectation-maximisation from their chances of each action.
ByPart FitMix(std::span<const ByPart> actions) {
  ByPart mix;
  mix.fill(1.0 / kParts);
  for (int round = 0; round < kMixtureRounds && !actions.empty(); ++round) {
    ByPart next{};
    for (const ByPart& chances : actions) {
      const double total = Mixed(mix, chances) * static_cast<double>(actions.size());
      for (size_t part = 0; part < kParts; ++part) next[part] += mix[part] * chances[part] / total;
    }
    mix = next;
  }
  return mix;
}

}  // namespace

std::vector<Losses> ScorePredictions(const Edition& game, const Population& population,
                                     std::span<const Trace> training,
                                     std::span<const Trace> held_out, uint64_t seed) {
  const Weights& shares = population.shares();
  SplitMix random(seed);
  const std::vector<Point> tuning = DrawPoints(training, kTuningPoints, random);
  const std::vector<Point> points = DrawPoints(held_out, kScoredPoints, random);
  const auto [half_life, prior] = TuneDecay(shares, training, tuning);
  const std::vector<Tally> tuning_counts = CountsAt(shares, half_life, training, tuning);
  const std::vector<Tally> counts = CountsAt(shares, half_life, held_out, points);
  const std::vector<Served> served = ServedAt(game, held_out, points);

  std::vector<Losses> losses(held_out.size());
  for (size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
    std::vector<ByPart> chances;
    for (size_t i = 0; i < tuning.size(); ++i) {
      const MarkovParts parts(population, Shrunk(shares, tuning_counts[i], prior),
                              training[tuning[i].player], tuning[i].at);
      for (const Choice& choice : Ahead(training, tuning[i], kHorizons[horizon]))
        chances.push_back(parts.Chances(choice));
    }
    const ByPart mix = FitMix(chances);
    for (size_t i = 0; i < points.size(); ++i) {
      const Trace ahead = Ahead(held_out, points[i], kHorizons[horizon]);
      const Weights own = Shrunk(shares, counts[i], prior);
      const MarkovParts parts(population, own, held_out[points[i].player], points[i].at);
      Losses& player = losses[points[i].player];
      player[kServed][horizon].Add(
          LogLoss(ahead, kHorizons[horizon] == 1 ? served[i].next_action : served[i].preferences));
      player[kShares][horizon].Add(LogLoss(ahead, shares));
      player[kDecayedCounts][horizon].Add(LogLoss(ahead, own));
      player[kMarkovMixture][horizon].Add(
          LogLoss(ahead, [&](const Choice& choice) { return Mixed(mix, parts.Chances(choice)); }));
    }
  }
  return losses;
}

}  // namespace playvane::prediction
