// Players made from a seed, who differ in more ways than those of the dissertation.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "client/bots/agents.h"
#include "client/bots/bursty_agent.h"
#include "client/bots/preferences.h"
#include "client/bots/world.h"

namespace playvane::bots {

// The favourite's share: 0.35 to 0.5, 0.5 to 0.7, or 0.7 to 0.9.
enum class Sharpness { kMild, kMedium, kSharp };

// The other types' shares are uneven. The favourite's is raised where that is needed to make it at
// least one and a half times the next.
Preferences RandomPreferences(size_t types, int favorite, Sharpness sharpness, Random& random);
// The same from its uniform draws: one for the favourite's share, and then one for each type.
Preferences PreferencesFrom(std::span<const double> draws, int favorite, Sharpness sharpness);

// How long a gradual shift takes.
int DrawGradualTurns(Random& random);

// The type with the largest share.
int FavoriteOf(const Preferences& preferences);

// Preferences move in a straight line to `to`, from turn `start` on, and arrive after `turns`.
struct Change {
  int start = 0;
  int turns = 1;
  Preferences to;
};

struct RandomPlayer {
  static constexpr int kTurns = 1000;
  static constexpr size_t kMaxShifts = 3;
  static constexpr size_t kDriftersOneIn = 4;

  AgentKind agent = AgentKind::kGoal;
  Reading reading = Reading::kArgMax;
  Bursts bursts = Bursts::kNone;
  Sharpness sharpness = Sharpness::kSharp;
  // How long each session lasts.
  int session_turns = kTurns;
  // Whether their changes are gradual. With no shift, all shares drift and the favourite stays.
  bool drifts = false;
  Preferences first;
  // In order, and never overlapping.
  std::vector<Change> changes;

  // One in two is bursty, one in four plays sessions of 15 to 60 turns, and one in four drifts.
  // About one in seven begins with a missing type as favourite. A shift is to any other type.
  // Shifts begin in turns 150 to 849, at least 200 apart, and a gradual one takes 40 to 100 turns.
  // It needs two types or more, and at most kMaxShifts.
  static RandomPlayer Draw(const World& world, size_t shifts, Random& random);
  // The chance that a shift begins on `turn`, after `shifts` others of which the last began on
  // `last_start`, if each number of shifts up to kMaxShifts is as likely for Draw.
  static double ShiftChance(int turn, size_t shifts, int last_start);

  Preferences At(int turn) const;
  // A new agent that plays as they do.
  std::unique_ptr<Agent> NewAgent() const;
};

// "Mild", "Medium" or "Sharp".
const char* SharpnessName(Sharpness sharpness);

}  // namespace playvane::bots
