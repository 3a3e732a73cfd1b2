#pragma once

#include <memory>
#include <utility>

#include "client/bots/agent.h"

namespace playvane::bots {

// A simulated player: an agent, its place in a world, and its random numbers.
class Bot {
 public:
  // `world` must outlive it.
  Bot(const World& world, std::unique_ptr<Agent> agent, Random random)
      : play_(world), agent_(std::move(agent)), random_(random) {}

  Playthrough& play() { return play_; }
  // Of the next turn.
  std::optional<ChoiceRule> Rule() const { return agent_->Rule(play_); }

  // Plays one turn.
  Action Step(const Preferences& preferences) {
    const Action action = agent_->Choose(play_, preferences, random_);
    play_.Apply(action);
    return action;
  }

 private:
  Playthrough play_;
  std::unique_ptr<Agent> agent_;
  Random random_;
};

}  // namespace playvane::bots
