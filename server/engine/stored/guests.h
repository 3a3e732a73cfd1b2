// How a player's stored state records that ids are linked.
#pragma once

#include <cstdint>
#include <string>

#include "base/archive.h"
#include "base/records.h"
#include "server/engine/tallies/player_tallies.h"

namespace playvane {

// One of an account's guests, and how much of their play the account has taken on.
struct Guest {
  void Transfer(Archive& archive) { archive(key, id, gave_model, entries, actions, carried); }

  PlayerKey key;
  Id id = 0;
  bool gave_model = false;
  uint64_t entries = 0;
  uint64_t actions = 0;
  PlayerTallies::Carried carried;
};

// A guest, and the account that they belong to.
struct GuestOfAccount {
  PlayerKey guest;
  PlayerKey account;
};

// A change to a player that no event makes. The journal holds it.
struct LinkChange {
  void Transfer(Archive& archive) {
    archive(edition, time_ms, other, seed, guest, guest_entries, guest_first_ms, guest_state);
  }

  uint32_t edition = 0;
  int64_t time_ms = 0;
  // The guest's key or, if `guest` is zero, the account that the player now belongs to, if any.
  PlayerKey other;
  uint64_t seed = 0;  // If set, the account's, which puts the guest in its group.
                      // From the guest's PlayerRow.
  Id guest = 0;
  uint64_t guest_entries = 0;
  int64_t guest_first_ms = 0;
  std::string guest_state;
};

}  // namespace playvane
