#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/archive.h"
#include "server/model/choice.h"

namespace playvane {

// A distraction that is in a scene.
struct Placed {
  uint32_t id = 0;
  int type = kNeutral;

  void Transfer(Archive& archive) {
    archive(id, type);
    archive.Require(IsTypeOrNeutral(type));
  }
};

// The content that a scene shows.
struct Slate {
  struct Item {
    uint32_t id = 0;
    bool taken = false;

    void Transfer(Archive& archive) { archive(id, taken); }
  };

  void Transfer(Archive& archive) { archive(items, types, pulls); }

  std::vector<Item> items;
  TypeSet types = 0;
  Pulls pulls;
};

// Where a session's player is now, and the bandit round that is played there.
struct Scene {
  uint32_t location = 0;                  // Zero is unknown.
  Offer available;                        // Without the distractions and the content.
  absl::InlinedVector<Placed, 2> placed;  // Those not used yet.

  uint32_t recovery = 0;  // The number of the shift whose round this is, or zero.
  TypeSet free_arms = 0;  // Arms that any action of their type wins.
  bool settled = false;   // Only one arm wins a round.

  // The ids of the distractions that were placed for other members of the party.
  absl::InlinedVector<uint32_t, 2> shared;
  Slate slate;
  bool paused = false;  // The player waits for their turn to be probed.
  // The decision came too late or could not be spawned. It matters only on entering.
  bool excused = false;
  // The content was ranked by a player's own taste. It too matters only on entering.
  bool personalized = false;

  bool Holds(uint32_t id) const { return std::ranges::count(placed, id, &Placed::id) > 0; }

  // What is on offer without a distraction. Where the game tells of nothing but content, that is
  // taken for all there is, unless the player does something else.
  Offer OwnOffer(int chosen = kNeutral) const {
    if (slate.types == 0 || (!available.known && chosen != kNeutral && !Has(slate.types, chosen)))
      return available;
    return {.types = available.types | slate.types, .known = true, .pulls = slate.pulls};
  }

  Offer offer(int chosen = kNeutral) const {
    Offer offer = OwnOffer(chosen);
    for (const Placed& distraction : placed) offer.placed |= Only(distraction.type);
    offer.types |= offer.placed;
    return offer;
  }

  // An action here. `elsewhere` overrides the scene's location unless it is zero.
  Choice ChoiceOf(int type, uint32_t elsewhere) const {
    return {type, offer(type), elsewhere != 0 ? elsewhere : location};
  }

  // Takes the distraction with this id out of the scene. Returns its type, or kNeutral for none.
  int Use(uint32_t id) {
    const auto* it = std::ranges::find(placed, id, &Placed::id);
    if (it == placed.end()) return kNeutral;
    const int type = it->type;
    placed.erase(it);
    return type;
  }

  // Drops what refers to slots that now belong to other types.
  void Forget(TypeSet reused) {
    available.types &= ~reused;
    slate.types &= ~reused;
    free_arms &= ~reused;
    for (Placed& distraction : placed) {
      if (Has(reused, distraction.type)) distraction.type = kNeutral;
    }
  }

  // Leaves out `slate`, which a session stores after its other fields.
  void Transfer(Archive& archive) {
    archive(location, available.types, available.known, placed, recovery, free_arms, settled);
    // A session stored by 0.1.0 ends here.
    if (!archive.exhausted()) archive(shared, paused);
  }
};

}  // namespace playvane
