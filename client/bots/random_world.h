// Worlds made from a seed, so that a method is not judged in the town alone.
#pragma once

#include <cstddef>

#include "client/bots/random.h"
#include "client/bots/story.h"
#include "client/bots/world.h"

namespace playvane::bots {

// 3 to 30 types and 5 to 100 rooms, with small numbers the likelier. Up to half of the types are
// missing: only distractions offer them. Each of the others is common (in 40% to 90% of the rooms)
// or rare (5% to 25%). Each type has two to five distractions, and there is a short quest.
World RandomWorld(Random& random);

// A random world with 6 to 12 beats. Each dictates one of up to three types for 10 to 60 turns,
// after 30 to 150 of free play. It has a room of its own, which no path leads to. That room offers
// other types too, so the offer does not give the beat away.
Story RandomStory(Random& random);

// A world the size of the town: seven rooms, in about 60% of which each type is present, except for
// the last `missing` types. It needs missing < types <= kMaxTypes.
World TownLikeWorld(size_t types, size_t missing, Random& random);

// The types of the objects in the world's rooms. The others are missing.
TypeSet PresentTypes(const World& world);

}  // namespace playvane::bots
