// Games in which the story, and not the player's taste, dictates long runs of one action.
#pragma once

#include <memory>
#include <vector>

#include "client/bots/agent.h"

namespace playvane::bots {

// A set piece, such as a battle or a long conversation.
struct Beat {
  // The free play that comes before it.
  int free_turns = 0;
  // Where the player is taken for it. The room has an object of `type`.
  int room = 0;
  int type = 0;
  int turns = 0;
};

struct Story {
  World world;
  // Every player meets them in this order, and they repeat after the last.
  std::vector<Beat> beats;
};

// An agent that plays as `agent` does between the beats, and returns to where it was after each.
// Every length varies by up to a quarter either way. `story` must outlive it.
std::unique_ptr<Agent> FollowStory(const Story& story, std::unique_ptr<Agent> agent);

}  // namespace playvane::bots
