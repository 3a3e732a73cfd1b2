// Reads finished stories back, under a game's present story.
#pragma once

#include <vector>

#include "playvane/stored/v1/stored.pb.h"
#include "server/ops/game_view.h"
#include "server/players/player_story.h"

namespace playvane {

// story_insight.proto states this.
inline constexpr int kSampledStories = 5'000;

struct FinishedStory {
  static absl::StatusOr<FinishedStory> Read(const CompiledStory& story, const StoryRow& row);

  bool managed() const;

  Id player = 0;
  int64_t end_ms = 0;
  stored::v1::StoryRun record;
  Features features{};
};

// The latest of the game or, unless `player` is zero, of one player. Newest first.
absl::StatusOr<std::vector<FinishedStory>> LatestStories(const GameView& view, Id player);

// Those of the players who told `stories`, as of their checkpoints: a thousand at most.
absl::StatusOr<std::vector<WeightBelief>> BeliefsBehind(const GameView& view,
                                                        const std::vector<FinishedStory>& stories);

}  // namespace playvane
