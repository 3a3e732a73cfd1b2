#pragma once

#include <memory>

#include "client/bots/agent.h"

namespace playvane::bots {

// How many times in a row a player takes a type once they have chosen it.
enum class Bursts {
  kNone,
  kGeometric,    // Each action is repeated with chance 0.6, so runs average 2.5.
  kHeavyTailed,  // A run reaches length n with chance n^-1.5, so one in 90 reaches 20.
};

// An agent that repeats each of `agent`'s choices of type, for as long as the type is on offer.
std::unique_ptr<Agent> MakeBursty(std::unique_ptr<Agent> agent, Bursts bursts);

// "None", "Geometric" or "Heavy-tailed".
const char* BurstsName(Bursts bursts);

}  // namespace playvane::bots
