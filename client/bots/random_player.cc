#include "client/bots/random_player.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "client/bots/random_world.h"

namespace playvane::bots {
namespace {

// Of the turns on which shifts begin.
constexpr int kEarliest = 150;
constexpr int kSpan = 700;
constexpr int kGap = 200;

// The span that is left to chance, once the gaps between `shifts` shifts are set aside.
int FreeSpan(size_t shifts) { return kSpan - kGap * (static_cast<int>(shifts) - 1); }

int DrawFirstFavorite(const World& world, Random& random) {
  const TypeSet present = PresentTypes(world);
  std::array<std::vector<int>, 2> by_presence;
  for (int type = 0; type < std::ssize(world.types()); ++type) {
    by_presence[present >> type & 1].push_back(type);
  }
  const bool missing = !by_presence[0].empty() && random.Uniform() < 0.15;
  const std::vector<int>& types = by_presence[missing ? 0 : 1];
  return types[random.Below(types.size())];
}

std::vector<int> DrawShiftStarts(size_t shifts, Random& random) {
  std::vector<int> starts(shifts);
  for (int& start : starts) start = static_cast<int>(random.Below(FreeSpan(shifts)));
  std::ranges::sort(starts);
  for (int i = 0; i < std::ssize(starts); ++i) starts[i] += kEarliest + kGap * i;
  return starts;
}

}  // namespace

Preferences RandomPreferences(size_t types, int favorite, Sharpness sharpness, Random& random) {
  std::vector<double> draws(types + 1);
  for (double& draw : draws) draw = random.Uniform();
  return PreferencesFrom(draws, favorite, sharpness);
}

Preferences PreferencesFrom(std::span<const double> draws, int favorite, Sharpness sharpness) {
  constexpr std::array kShareBounds = {0.35, 0.5, 0.7, 0.9};
  const size_t band = static_cast<size_t>(sharpness);
  const double share =
      kShareBounds[band] + (kShareBounds[band + 1] - kShareBounds[band]) * draws[0];
  // Exponential weights make every split of the rest equally likely.
  Preferences weights(draws.begin() + 1, draws.end());
  for (double& weight : weights) weight = 1e-6 - std::log(1 - weight);
  const auto total = [&] { return std::accumulate(weights.begin(), weights.end(), 0.0); };
  weights[favorite] = 0;
  weights[favorite] = std::max(total() * share / (1 - share), 1.5 * std::ranges::max(weights));
  const double sum = total();
  for (double& weight : weights) weight /= sum;
  return weights;
}

int DrawGradualTurns(Random& random) { return 40 + static_cast<int>(random.Below(61)); }

int FavoriteOf(const Preferences& preferences) {
  return static_cast<int>(std::ranges::max_element(preferences) - preferences.begin());
}

RandomPlayer RandomPlayer::Draw(const World& world, size_t shifts, Random& random) {
  RandomPlayer player;
  player.agent = kAgentKinds[random.Below(kAgentKinds.size())];
  player.reading = random.Below(2) == 0 ? Reading::kArgMax : Reading::kSampling;
  player.bursts = std::array{Bursts::kNone, Bursts::kNone, Bursts::kGeometric,
                             Bursts::kHeavyTailed}[random.Below(4)];
  player.sharpness = static_cast<Sharpness>(random.Below(3));
  if (random.Below(4) == 0) player.session_turns = 15 + static_cast<int>(random.Below(46));
  player.drifts = random.Below(kDriftersOneIn) == 0;

  const size_t types = world.types().size();
  int favorite = DrawFirstFavorite(world, random);
  const auto draw = [&] { return RandomPreferences(types, favorite, player.sharpness, random); };
  player.first = draw();
  if (shifts == 0 && player.drifts) player.changes.push_back({.turns = kTurns, .to = draw()});
  for (const int start : DrawShiftStarts(shifts, random)) {
    favorite = static_cast<int>((favorite + 1 + random.Below(types - 1)) % types);
    const int turns = player.drifts ? DrawGradualTurns(random) : 1;
    player.changes.push_back({.start = start, .turns = turns, .to = draw()});
  }
  return player;
}

double RandomPlayer::ShiftChance(int turn, size_t shifts, int last_start) {
  if (turn < (shifts == 0 ? kEarliest : last_start + kGap)) return 0;
  // How likely it is that `shifts` of the sorted draws are as they were, and the rest are at least
  // `draw`. It leaves out a factor that does not depend on `draw`.
  const auto none_before = [&](int draw) {
    double sum = 0;
    for (size_t all = shifts; all <= kMaxShifts; ++all) {
      const double span = FreeSpan(all);
      double chance = 1;
      for (size_t i = 0; i < all; ++i) {
        chance *= (i < shifts ? static_cast<double>(all - i) : std::max(0.0, span - draw)) / span;
      }
      sum += chance;
    }
    return sum;
  };
  const int draw = turn - kEarliest - kGap * static_cast<int>(shifts);
  const double none_yet = none_before(draw);
  return none_yet > 0 ? 1 - none_before(draw + 1) / none_yet : 0;
}

Preferences RandomPlayer::At(int turn) const {
  Preferences preferences = first;
  for (const Change& change : changes) {
    if (turn < change.start) break;
    const double done = std::min(1.0, (turn - change.start + 1.0) / change.turns);
    for (size_t type = 0; type < preferences.size(); ++type) {
      preferences[type] += done * (change.to[type] - preferences[type]);
    }
  }
  return preferences;
}

std::unique_ptr<Agent> RandomPlayer::NewAgent() const {
  return MakeBursty(MakeAgent(agent, reading), bursts);
}

const char* SharpnessName(Sharpness sharpness) {
  return std::array{"Mild", "Medium", "Sharp"}[static_cast<size_t>(sharpness)];
}

}  // namespace playvane::bots
