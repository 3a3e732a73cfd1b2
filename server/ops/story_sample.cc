#include "server/ops/story_sample.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "base/try.h"

namespace playvane {

absl::StatusOr<FinishedStory> FinishedStory::Read(const CompiledStory& story, const StoryRow& row) {
  FinishedStory finished{.player = row.player, .end_ms = row.end_ms};
  if (!finished.record.ParseFromString(row.data)) {
    return absl::DataLossError("a stored story is damaged");
  }
  finished.features = story.RunOf(finished.record.steps(), finished.record.features()).features();
  return finished;
}

bool FinishedStory::managed() const {
  return std::ranges::any_of(record.steps(),
                             [](const auto& step) { return !step.manager_action().empty(); });
}

absl::StatusOr<std::vector<FinishedStory>> LatestStories(const GameView& view, Id player) {
  PV_ASSIGN(const auto rows,
            view.store.ListStories(
                {.game = view.game.number(), .size = kSampledStories, .player = player}));
  std::vector<FinishedStory> stories(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    PV_ASSIGN(stories[i], FinishedStory::Read(*view.edition->story(), rows[i].row));
  }
  return stories;
}

absl::StatusOr<std::vector<WeightBelief>> BeliefsBehind(const GameView& view,
                                                        const std::vector<FinishedStory>& stories) {
  constexpr size_t kPooledPlayers = 1'000;
  absl::flat_hash_map<Id, size_t> places;
  std::vector<Id> players;
  for (const FinishedStory& story : stories) {
    if (players.size() == kPooledPlayers) break;
    if (places.emplace(story.player, players.size()).second) players.push_back(story.player);
  }
  PV_ASSIGN(std::vector<PlayerRow> rows, view.store.FindPlayers(players));
  // Sums of floating-point numbers depend on their order.
  std::ranges::sort(rows, {}, [&](const PlayerRow& row) { return places.at(row.id); });
  std::vector<WeightBelief> beliefs;
  for (const PlayerRow& row : rows) {
    PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(row));
    if (const auto& story = held->player().facts().story)
      beliefs.push_back(story->BeliefUnder(*view.edition->story()));
  }
  return beliefs;
}

}  // namespace playvane
