#include "tools/lab/adapt/service.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/model/content/ranking.h"

namespace playvane::lab::adapt {
namespace {

struct Traffic {
  std::vector<Trace> traces;  // The latest player's first, as a fit reads from the front.
  std::vector<Showing> showings;
};

class ServiceRanker final : public Ranker {
 public:
  // Adds the player's play to `traffic` in the end, unless that is null.
  ServiceRanker(const CompiledGame& game, Basis basis, uint64_t seed, Traffic* traffic)
      : game_(game), basis_(basis), player_(game, seed), traffic_(traffic) {
    if (traffic != nullptr) player_.LogShowings(log_);
  }
  ~ServiceRanker() override {
    if (traffic_ == nullptr) return;
    traffic_->traces.insert(traffic_->traces.begin(), std::move(player_.choices()));
    std::ranges::copy(log_.showings(), std::back_inserter(traffic_->showings));
  }

  Shown Rank() override {
    const Viewer viewer{Lean(), &player_.history(), player_.model().seed()};
    Shown shown{};
    const std::vector<RankedItem> slate =
        RankContent(*game_.rules().content, {&viewer, 1}, {.count = shown.size()});
    for (size_t at = 0; at < shown.size(); ++at) shown[at] = slate[at].item->index;
    return shown;
  }

  void Observe(const Shown& shown, const Taking& taking) override {
    player_.Show(shown);
    taking.type == kNeutral ? player_.Act(kNeutral) : player_.Take(taking.type, taking.item);
  }

 private:
  Leaning Lean() const {
    const Rules& rules = game_.rules();
    if (basis_ == Basis::kPlayer) return player_.model().Leanings(rules);
    Leaning leaning = PopulationLeaning(rules);
    if (basis_ == Basis::kPreferences) leaning.shares = player_.model().Preferences(rules).shares;
    return leaning;
  }

  const CompiledGame& game_;
  Basis basis_;
  ShowingLog log_;
  LabPlayer player_;
  Traffic* traffic_;
};

}  // namespace

absl::StatusOr<CompiledGame> CompileWorld(const World& world) {
  v1::Game game;
  game.set_id("world");
  for (size_t type = 0; type < world.types; ++type) game.add_action_types(absl::StrCat("t", type));
  game.add_neutral_types("move");
  for (const Parts& parts : world.items) {
    v1::Content& content = *game.add_content();
    content.set_id(absl::StrCat("item", game.content_size()));
    for (const auto& [type, weight] : parts)
      (*content.mutable_types())[game.action_types(type)] = weight;
  }
  return CompiledGame::Create(game);
}

std::unique_ptr<Ranker> NewServiceRanker(const CompiledGame& game, Basis basis, uint64_t seed) {
  return std::make_unique<ServiceRanker>(game, basis, seed, nullptr);
}

CompiledGame FitInRounds(CompiledGame game, std::span<const Cohort> rounds) {
  Traffic traffic;
  for (const Cohort& round : rounds) {
    round.Play([&](uint64_t seed) {
      return std::make_unique<ServiceRanker>(game, Basis::kPlayer, seed, &traffic);
    });
    game = game.FittedTo(traffic.traces)
               .WithAppeals(FitAppeals(traffic.showings, game.rules().content->appeals()));
  }
  return game;
}

}  // namespace playvane::lab::adapt
