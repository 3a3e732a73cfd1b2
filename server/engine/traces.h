// Reads a game's recent play back from the checkpointed tables, for fitting its profile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/catalog.h"
#include "server/model/profile_fit.h"
#include "storage/store.h"

namespace playvane {

struct Traces {
  std::vector<Trace> players;
  // The name of each location that the traces number. The first stands for an unknown one.
  std::vector<std::string> locations = {""};
};

// The latest actions of a sample of the players who have the game's newest sessions, in the slots
// of `edition`. Neither the database nor the order in which players arrived changes it, except in
// deciding which sessions are the newest.
absl::StatusOr<Traces> GatherTraces(Store& store, Game& game, const Edition& edition);

// How many actions those newest sessions hold.
absl::StatusOr<uint64_t> CountRecentActions(Store& store, const Game& game);

}  // namespace playvane
