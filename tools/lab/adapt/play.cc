#include "tools/lab/adapt/play.h"

#include <algorithm>

#include "base/random.h"

namespace playvane::lab::adapt {
namespace {

void PlayScenes(const Cohort& cohort, NewRanker new_ranker,
                absl::FunctionRef<void(Visitor&, const Shown&)> judge) {
  for (size_t player = 0; player < cohort.players; ++player) {
    Visitor visitor(*cohort.world, SubSeed(cohort.seed, 2 * player));
    const std::unique_ptr<Ranker> ranker = new_ranker(SubSeed(cohort.seed, 2 * player + 1));
    for (int scene = 0; scene < kScenes; ++scene) {
      const Shown shown = ranker->Rank();
      judge(visitor, shown);
      ranker->Observe(shown, visitor.Act(shown));
    }
  }
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  scenes += other.scenes;
  regrets += other.regrets;
  without_favorite += other.without_favorite;
  return *this;
}

Score& Score::operator+=(const Score& other) {
  const auto add = [](auto& sums, const auto& parts) {
    for (size_t at = 0; at < sums.size(); ++at) sums[at] += parts[at];
  };
  all += other.all;
  add(by_rule, other.by_rule);
  add(by_bursts, other.by_bursts);
  add(after_shift, other.after_shift);
  return *this;
}

Score Cohort::Measure(NewRanker new_ranker) const {
  Score score;
  PlayScenes(*this, new_ranker, [&](Visitor& visitor, const Shown& shown) {
    const bool offered = std::ranges::any_of(
        shown, [&](size_t item) { return world->items[item][0].type == visitor.favorite(); });
    const Tally scene{1, 1 - visitor.WeightOf(shown) / visitor.BestWeight(), offered ? 0.0 : 1.0};
    score.all += scene;
    score.by_rule.at(static_cast<size_t>(visitor.rule())) += scene;
    score.by_bursts.at(visitor.bursts() != bots::Bursts::kNone ? 1 : 0) += scene;
    const auto band =
        std::ranges::upper_bound(Score::kBands, visitor.since_shift()) - Score::kBands.begin();
    if (band > 0) score.after_shift.at(band - 1) += scene;
  });
  return score;
}

void Cohort::Play(NewRanker new_ranker) const {
  PlayScenes(*this, new_ranker, [](Visitor&, const Shown&) {});
}

}  // namespace playvane::lab::adapt
