#pragma once

#include <array>
#include <memory>
#include <optional>

#include "client/bots/agent.h"

namespace playvane::bots {

// The agents of Vinogradov (2024), section 3.3.1, in the order of its tables.
enum class AgentKind { kExploration, kGoal, kNovelty };
inline constexpr std::array kAgentKinds = {AgentKind::kExploration, AgentKind::kGoal,
                                           AgentKind::kNovelty};

std::unique_ptr<Agent> MakeAgent(AgentKind kind, Reading reading = Reading::kArgMax);

// Algorithm 1: draws a type, and uses an object of that type if there is one.
// Otherwise it falls back on GoalOrMove.
class GoalAgent final : public Agent {
 public:
  Action Choose(const Playthrough& play, const Preferences& preferences, Random& random) override;
  std::optional<ChoiceRule> Rule(const Playthrough& play) const override;
};

// Algorithm 2: a step towards the goal or a random move, with equal chance. With no goal, a move.
Action GoalOrMove(const Playthrough& play, Random& random);

// A move through any open exit, with equal chance.
Action RandomMove(const Playthrough& play, Random& random);

// A use of any object or distraction of this type in the room, with equal chance.
std::optional<Action> RandomUse(const Playthrough& play, int type, Random& random);

// "Exploration", "Goal" or "Novelty".
const char* AgentName(AgentKind kind);
// "arg max" or "sampling".
const char* ReadingName(Reading reading);

}  // namespace playvane::bots
