#pragma once

#include <optional>

#include "client/bots/choice_rule.h"
#include "client/bots/playthrough.h"
#include "client/bots/preferences.h"
#include "client/bots/random.h"

namespace playvane::bots {

// A way of turning preferences into actions. Preferences are given afresh each turn, so a shift of
// any shape is the caller's to make:
//
//   for (int turn = 0; turn < 200; ++turn) {
//     play.Apply(agent.Choose(play, turn < 100 ? before : after, random));
//   }
class Agent {
 public:
  virtual ~Agent() = default;

  // Called once a turn, and the action is then applied. An agent serves one player, so it may
  // remember what it chose. All its chance comes from `random`.
  virtual Action Choose(const Playthrough& play, const Preferences& preferences,
                        Random& random) = 0;

  // The chances with which the next call of Choose will take each type, if the agent can say.
  virtual std::optional<ChoiceRule> Rule(const Playthrough& /*play*/) const { return std::nullopt; }
};

}  // namespace playvane::bots
