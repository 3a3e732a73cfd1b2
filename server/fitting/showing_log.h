#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/model/content/appeal.h"
#include "server/players/scratch_player.h"

namespace playvane {

// Records the slates that one player meets, and what they take, for FitAppeals.
class ShowingLog {
 public:
  // Call it just before `event` is applied to `player`. A scene that is not `kept` is not recorded.
  void Add(Id session, const Event& event, const Edition& edition, Player& player,
           bool kept = true);
  // Oldest first.
  const std::vector<Showing>& showings() const { return showings_; }

 private:
  std::vector<Showing> showings_;
  absl::flat_hash_map<Id, size_t> open_;  // By session, the index of its scene's showing.
};

}  // namespace playvane
