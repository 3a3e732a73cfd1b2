#pragma once

#include <array>
#include <memory>

#include "client/bots/agent.h"

namespace playvane::bots {

// The agents of Vinogradov (2024), section 3.3.1, in the order of its tables.
enum class AgentKind { kExploration, kGoal, kNovelty };
inline constexpr std::array kAgentKinds = {AgentKind::kExploration, AgentKind::kGoal,
                                           AgentKind::kNovelty};

// How the exploration and novelty agents pick a type from their weights. The pseudocode takes the
// greatest, and the prose on the novelty agent draws one in proportion. The goal agent always
// draws.
enum class Reading { kArgMax, kSampling };

std::unique_ptr<Agent> MakeAgent(AgentKind kind, Reading reading = Reading::kArgMax);

// "Exploration", "Goal" or "Novelty".
const char* AgentName(AgentKind kind);
// "arg max" or "sampling".
const char* ReadingName(Reading reading);

}  // namespace playvane::bots
