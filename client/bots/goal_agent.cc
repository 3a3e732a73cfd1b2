#include "client/bots/goal_agent.h"

#include <algorithm>

namespace playvane::bots {

Action GoalAgent::Choose(const Playthrough& play, const Preferences& preferences, Random& random) {
  const std::optional<Action> use = RandomUse(play, DrawType(preferences, random), random);
  return use ? *use : GoalOrMove(play, random);
}

Action GoalOrMove(const Playthrough& play, Random& random) {
  if (random.Uniform() > 0.5) {
    if (const std::optional<Action> goal = play.NextGoal()) return *goal;
  }
  return RandomMove(play, random);
}

Action RandomMove(const Playthrough& play, Random& random) {
  return {.destination = play.exits()[random.Below(play.exits().size())]};
}

std::optional<Action> RandomUse(const Playthrough& play, int type, Random& random) {
  const size_t count = std::ranges::count(play.uses(), type, &Action::type);
  if (count == 0) return std::nullopt;
  size_t skip = random.Below(count);
  return *std::ranges::find_if(play.uses(),
                               [&](const Action& use) { return use.type == type && skip-- == 0; });
}

}  // namespace playvane::bots
