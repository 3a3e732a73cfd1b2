#include "client/bots/timed_world.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "client/bots/random_player.h"

namespace playvane::bots {
namespace {

constexpr double kCombatGapMs = 100;
constexpr double kDialogueGapMs = 60'000;
constexpr double kRestlessGapMs = 20'000;
// Of the logarithm of an episode's length.
constexpr double kEpisodeDeviation = 0.7;

double LogUniform(double least, double most, Random& random) {
  return least * std::pow(most / least, random.Uniform());
}

// By the Box-Muller transform.
double StandardNormal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.Uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.Uniform());
}

// Merges events from `from_ms` until `until_ms` into `events`, after any at the same time.
void AddEvents(double from_ms, double until_ms, double gap_ms, bool move, Random& random,
               std::vector<TimedEvent>& events) {
  const auto earlier = std::ssize(events);
  for (double at_ms = from_ms; at_ms < until_ms;) {
    events.push_back({static_cast<uint32_t>(at_ms), move});
    at_ms += gap_ms * random.Between(0.5, 1.5);
  }
  std::ranges::inplace_merge(events, events.begin() + earlier, {}, &TimedEvent::at_ms);
}

}  // namespace

TimedWorld TimedWorld::Draw(bool restless, Random& random) {
  TimedWorld world{.gaps_ms = {kCombatGapMs, kDialogueGapMs},
                   .episode_ms = LogUniform(40'000, 180'000, random),
                   .step_ms = LogUniform(500, 5'000, random),
                   .restless = restless};
  for (size_t others = 2 + random.Below(4); others > 0; --others) {
    world.gaps_ms.push_back(LogUniform(kCombatGapMs, kDialogueGapMs, random));
  }
  return world;
}

Episode Episode::Draw(const TimedWorld& world, const Preferences& preferences, Random& random) {
  Episode episode{.type = DrawType(preferences, random)};
  episode.length_ms = static_cast<uint32_t>(
      std::ceil(world.episode_ms * std::exp(kEpisodeDeviation * StandardNormal(random))));
  if (random.Below(2) == 0) episode.travel_ms = 5'000 + random.Below(35'000);
  const double end_ms = episode.length_ms;
  AddEvents(0, end_ms, world.gaps_ms[episode.type], false, random, episode.events);
  if (world.restless) {
    AddEvents(random.Between(0, kRestlessGapMs), end_ms, kRestlessGapMs, true, random,
              episode.events);
  }
  AddEvents(end_ms, end_ms + episode.travel_ms, world.step_ms, true, random, episode.events);
  return episode;
}

TimedPlayer TimedPlayer::Draw(const TimedWorld& world, int favorite,
                              std::optional<int> next_favorite, Random& random) {
  const auto sharpness = static_cast<Sharpness>(random.Below(3));
  TimedPlayer player{.first = RandomPreferences(world.gaps_ms.size(), favorite, sharpness, random),
                     .seed = random.Below(UINT32_MAX)};
  if (next_favorite) {
    player.second = RandomPreferences(world.gaps_ms.size(), *next_favorite, sharpness, random);
    player.shift_at = 100 + static_cast<int>(random.Below(40));
  }
  return player;
}

}  // namespace playvane::bots
