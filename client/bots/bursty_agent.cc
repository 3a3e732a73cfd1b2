#include "client/bots/bursty_agent.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "client/bots/agents.h"

namespace playvane::bots {
namespace {

class BurstyAgent final : public Agent {
 public:
  BurstyAgent(std::unique_ptr<Agent> agent, Bursts bursts)
      : agent_(std::move(agent)), bursts_(bursts) {}

  Action Choose(const Playthrough& play, const Preferences& preferences, Random& random) override {
    if (type_ != kMove && random.Uniform() < RepeatChance()) {
      if (const std::optional<Action> again = RandomUse(play, type_, random)) {
        ++run_;
        return *again;
      }
    }
    const Action action = agent_->Choose(play, preferences, random);
    type_ = action.type;
    run_ = 1;
    return action;
  }

  std::optional<ChoiceRule> Rule(const Playthrough& play) const override {
    std::optional<ChoiceRule> rule = agent_->Rule(play);
    if (rule && std::ranges::count(play.uses(), type_, &Action::type) > 0) {
      rule->repeat_chance = RepeatChance();
      rule->repeated_type = type_;
    }
    return rule;
  }

 private:
  double RepeatChance() const {
    return bursts_ == Bursts::kGeometric ? 0.6 : std::pow(run_ / (run_ + 1.0), 1.5);
  }

  std::unique_ptr<Agent> agent_;
  Bursts bursts_;
  int type_ = kMove;
  int run_ = 0;
};

}  // namespace

std::unique_ptr<Agent> MakeBursty(std::unique_ptr<Agent> agent, Bursts bursts) {
  if (bursts == Bursts::kNone) return agent;
  return std::make_unique<BurstyAgent>(std::move(agent), bursts);
}

const char* BurstsName(Bursts bursts) {
  return std::array{"None", "Geometric", "Heavy-tailed"}[static_cast<size_t>(bursts)];
}

}  // namespace playvane::bots
