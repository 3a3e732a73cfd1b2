#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/commit/writer.h"
#include "storage/store.h"

namespace playvane {

// Erases what deleted games held. Each server erases the players of its own partitions, and then
// marks those as done. Until all are, a journal may need the game's editions and symbols, so the
// server that has partition 0 drops the rest only then. One thread uses it at a time, and never
// beside another deletion.
class GameEraser {
 public:
  // The references must outlive this object. `scrub` clears the files of what has been deleted.
  GameEraser(Store& store, Writer& writer, std::function<absl::Status()> scrub)
      : store_(store), writer_(writer), scrub_(std::move(scrub)) {}

  // Takes a small step for one game. Returns whether any had one to take.
  absl::StatusOr<bool> Step();

 private:
  absl::StatusOr<bool> Step(Memory& memory, Game& game);
  // Marks `partitions` as done if they have no more players.
  absl::Status EmptyPartitions(Memory& memory, uint32_t game, const Partitions& partitions);
  absl::Status ErasePlayers(Memory& memory, const std::vector<PlayerRow>& listed);
  absl::StatusOr<bool> Purge(uint32_t game);

  Store& store_;
  Writer& writer_;
  const std::function<absl::Status()> scrub_;
  std::set<uint32_t> finished_;  // Games.
  bool unscrubbed_ = false;
};

}  // namespace playvane
