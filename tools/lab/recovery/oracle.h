// A method that knows how random players are made and how they choose, to show how few wrong turns
// the lab's worlds allow. It is not exact, so the true floor is somewhat lower still.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "client/bots/bot.h"
#include "tools/lab/recovery/oracle_belief.h"

namespace playvane::lab {

// It is told the player's sharpness, and sees the ChoiceRule of each turn. It never sees their
// preferences, whether they drift, or when they shift.
class Oracle {
 public:
  // `bot` must outlive it, and be new. A scene holds at most `per_scene` distractions.
  Oracle(bots::Bot& bot, bots::Sharpness sharpness, size_t per_scene, uint64_t seed);

  // Replaces the room's distractions with those that are worth placing, among the likeliest
  // favourites that it lacks. Returns how many.
  size_t BeginScene();
  // Plays one turn. Only the bot sees `preferences`.
  bots::Action Play(const bots::Preferences& preferences);

  // By type, the probability that it was the favourite on the last turn.
  const std::vector<double>& favorites() const { return belief_.favorites(); }

 private:
  // Those of `candidates` whose worth together most exceeds their price. It tries them in the room.
  std::vector<int> BestSubset(const std::vector<int>& candidates, double doubt);
  // Leaves a distraction of each of `types` in the room, and no other.
  void Place(const std::vector<int>& types);

  bots::Bot& bot_;
  size_t per_scene_;
  OracleBelief belief_;
  // By type, its distractions. They take turns, since some agents tire of an object.
  std::vector<std::vector<int>> distractions_;
  std::vector<size_t> times_placed_;
};

}  // namespace playvane::lab
