// Plays a real-time player against the service's model, and scores what it made of them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "client/bots/timed_world.h"
#include "tools/lab/driver.h"
#include "tools/lab/sample.h"

namespace playvane::lab {

struct TimedStaging {
  // Each episode is one action and each journey one move, with no play times.
  bool turn_based = false;
  // The world lacks its last type, except where a distraction offers it. Otherwise every type is
  // always on offer, and nothing is placed.
  bool probes = false;
  // The play time at which the server finds that the game is real-time, if it does so meanwhile.
  std::optional<uint64_t> marked_ms;
};

// What the model made of some players.
struct TimedScore {
  double F1() const;

  // These are of players who never shift, at the end of their play. `dialogue` is 1 or 0 for each
  // who spent over half of their time in dialogue, travel aside: whether that is their favourite.
  Sample dialogue;
  Sample favorite;
  // The total variation between their preferences and their shares of time.
  Sample distance;
  double steady_alarms = 0;
  double steady_hours = 0;

  // These are of those who shift. The first alarm after the shift finds it.
  Sample found;
  // Whether the model ends with their new favourite.
  Sample recovered;
  std::vector<double> delay_minutes;
  std::vector<double> delay_episodes;

  // These are of all. Every alarm that finds no shift is false.
  double false_alarms = 0;
  double hours = 0;
  Sample distractions;
};

// One player's play, in which a scene begins after each journey.
struct TimedRun {
  struct Alarm {
    int episode = 0;
    uint64_t at_ms = 0;
  };

  void AddTo(TimedScore& score) const;

  bots::TimedPlayer player;
  std::vector<Alarm> alarms;
  // For each type.
  std::vector<double> spent_ms;
  uint64_t shift_ms = 0;
  uint64_t played_ms = 0;
  size_t distractions = 0;
  // The model's, at the end.
  std::vector<double> preferences;
  int favorite = kNeutral;
};

// `game` has the world's types, and one distraction for each.
TimedRun PlayTimed(CompiledGame game, const bots::TimedWorld& world,
                   const bots::TimedPlayer& player, TimedStaging staging);

// What a fit would read from the same play, with nothing placed.
struct TimedTrace {
  static constexpr uint64_t kNever = UINT64_MAX;

  Trace choices;
  // When the player's own play first showed that it is real-time, and when they had made enough
  // choices to count against that.
  uint64_t bursting_ms = kNever;
  uint64_t turn_based_ms = kNever;
};
TimedTrace TraceTimed(const CompiledGame& game, const bots::TimedWorld& world,
                      const bots::TimedPlayer& player, TimedStaging staging);

}  // namespace playvane::lab
