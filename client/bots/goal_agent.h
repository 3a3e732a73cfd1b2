#pragma once

#include <optional>

#include "client/bots/agent.h"

namespace playvane::bots {

// Vinogradov (2024), algorithm 1: draws a type, and uses an object of that type if there is one.
// Otherwise it falls back on GoalOrMove.
class GoalAgent final : public Agent {
 public:
  Action Choose(const Playthrough& play, const Preferences& preferences, Random& random) override;
};

// Algorithm 2: a step towards the goal or a random move, with equal chance. With no goal, a move.
Action GoalOrMove(const Playthrough& play, Random& random);

// A move through any open exit, with equal chance.
Action RandomMove(const Playthrough& play, Random& random);

// A use of any object or distraction of this type in the room, with equal chance.
std::optional<Action> RandomUse(const Playthrough& play, int type, Random& random);

}  // namespace playvane::bots
