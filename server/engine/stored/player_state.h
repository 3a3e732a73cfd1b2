#pragma once

#include <string>
#include <vector>

#include "server/engine/stored/guests.h"
#include "server/engine/tallies/player_tallies.h"
#include "server/players/player.h"

namespace playvane {

// What a PlayerRow's `state` holds. Only `model` is a cache, which another version may not read.
struct PlayerState {
  uint64_t seed = 0;
  PlayerFacts facts;
  Rotation rotation;
  PlayerTallies tallies;
  ServedShares served;
  std::string model;  // From Player::SaveModel.
  std::vector<Guest> guests;
  uint32_t crowded_turns = 0;
};

// Reads the state that releases up to 0.1.2 stored, all but its model. False if it is damaged.
bool ReadEarlyPlayerState(const PlayerRow& row, PlayerState& state);

}  // namespace playvane
