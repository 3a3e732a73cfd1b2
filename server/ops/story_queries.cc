#include "server/ops/story_queries.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/caller.h"
#include "base/random.h"
#include "base/try.h"
#include "server/model/story/drama_manager.h"
#include "server/model/story/story_effect.h"
#include "server/model/story/story_estimators.h"
#include "server/ops/messages.h"
#include "server/ops/paging.h"
#include "server/ops/story_sample.h"

namespace playvane {
namespace {

// story_insight.proto states these.
constexpr int kOutlines = 100;
constexpr int kScoreBins = 20;
constexpr int kUnknownPlotPoints = 50;

constexpr auto kPopulationLife = std::chrono::seconds(10);
// Any fixed seed, so that every server samples the same stories.
constexpr uint64_t kStorySeed = 1;

v1::StoryScore ScoreOf(const CompiledStory& story, const Features& features,
                       const Weights& weights) {
  v1::StoryScore score;
  for (const int feature : story.story.features) {
    (*score.mutable_features())[story.feature_names[feature]] = features.at(feature);
  }
  score.set_author(Evaluate(story.story.author, features));
  score.set_satisfaction(Evaluate(weights, features));
  return score;
}

Weights WeightsBefore(const CompiledStory& story, const Population& population,
                      const FinishedStory& finished) {
  return population.Of(NamedBelief::Load(finished.record.belief_before()).Under(story)).weights;
}

size_t PlayersIn(const std::vector<FinishedStory>& stories) {
  std::set<Id> players;
  for (const FinishedStory& story : stories) players.insert(story.player);
  return players.size();
}

// Where a manager is at work, even a story that it left alone is no fair sample.
void KeepUnmanaged(std::vector<FinishedStory>& stories) {
  const bool at_work = std::ranges::any_of(stories, &FinishedStory::managed);
  std::erase_if(stories, [&](const FinishedStory& story) {
    return story.managed() || (at_work && story.record.group() == v1::GROUP_TREATMENT);
  });
}

// Nobody can simulate the game's own features, so their baseline is everyone's stories.
WeightEstimate FromWholeStories(v1::Estimator estimator, const Story& story,
                                const std::vector<FinishedStory>& stories,
                                const std::vector<FinishedStory>& everyone) {
  std::vector<Features> uniform = UniformStories(story, kSampledStories, kStorySeed);
  for (size_t i = 0; i < uniform.size() && !everyone.empty(); ++i) {
    const Features& real = everyone[i % everyone.size()].features;
    std::copy(real.begin() + kFirstOwnFeature, real.end(), uniform[i].begin() + kFirstOwnFeature);
  }
  std::vector<Features> played(stories.size());
  std::ranges::transform(stories, played.begin(), &FinishedStory::features);
  return PublishedEstimate(static_cast<Estimator>(estimator), story, played, uniform);
}

absl::StatusOr<Features> FeaturesOf(const CompiledStory& story, const v1::Outline& outline) {
  std::vector<StoryStep> taken;
  const StoryRun story_run = story.RunOf(outline.steps(), outline.features(), &taken);
  const auto unknown_action = [&](const v1::StoryStep& step) {
    return !step.manager_action().empty() && story.Action(step.manager_action()) == kNoIndex;
  };
  if (std::ssize(taken) != outline.steps_size() ||
      std::ranges::any_of(outline.steps(), unknown_action)) {
    return absl::InvalidArgumentError(
        "an outline has a step that is unknown, repeated or after an ending");
  }
  for (const auto& [name, value] : outline.features()) {
    if (story.OwnFeature(name) == kNoIndex || !(value >= 0 && value <= 1)) {
      return absl::InvalidArgumentError(
          "an outline's features must be among the story's ownFeatures, and from 0 to 1");
    }
  }
  return story_run.features();
}

v1::ManagerEffect CompareScores(const std::array<std::vector<ScoredStory>, 2>& groups) {
  v1::ManagerEffect effect;
  std::array<ScoreSummary, 2> summaries;
  for (size_t i = 0; i < groups.size(); ++i) {
    const ScoreSummary& summary = summaries.at(i) = SummarizeScores(groups.at(i));
    v1::ScoreDistribution& out = i == 0 ? *effect.mutable_managed() : *effect.mutable_holdout();
    out.set_players(summary.players);
    out.set_stories(summary.stories);
    out.set_mean(summary.mean);
    out.mutable_histogram()->Resize(kScoreBins, 0);
    for (const ScoredStory& story : groups.at(i)) {
      const int bin = std::clamp(static_cast<int>(story.score * kScoreBins), 0, kScoreBins - 1);
      out.set_histogram(bin, out.histogram(bin) + 1 / static_cast<double>(summary.stories));
    }
  }
  if (const std::optional<StoryEffect> found = EffectOf(summaries[0], summaries[1])) {
    const auto interval = [](const Margin& margin) {
      return IntervalOf(margin.value, margin.value - margin.half_width,
                        margin.value + margin.half_width);
    };
    *effect.mutable_difference() = interval(found->difference);
    *effect.mutable_effect_size() = interval(found->size);
  }
  return effect;
}

absl::StatusOr<PlayerStory> StoryOf(const PlayerRow& row) {
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(row));
  const auto& story = held->player().facts().story;
  return story != nullptr ? *story : PlayerStory();
}

}  // namespace

// What is costly to work out for one edition of one game's story. Thread-safe.
class StoryQueries::StoryCache : public std::enable_shared_from_this<StoryCache> {
 public:
  explicit StoryCache(std::shared_ptr<const Edition> edition) : edition_(std::move(edition)) {}

  const std::shared_ptr<const Edition>& edition() const { return edition_; }
  const CompiledStory& story() const { return *edition_->story(); }

  const DramaManager& manager() {
    std::call_once(sampled_, [&] { manager_.emplace(story().story, kStorySeed); });
    return *manager_;
  }

  // Pools the players who told `stories`, which are the game's latest.
  absl::StatusOr<std::shared_ptr<const Population>> Pool(
      const GameView& view, const std::vector<FinishedStory>& stories) {
    PV_ASSIGN(const std::vector<WeightBelief> beliefs, BeliefsBehind(view, stories));
    auto pooled = std::make_shared<const Population>(story().story, beliefs);
    const MutexLock lock(mutex_);
    stale_at_ = Clock::now() + kPopulationLife;
    return population_ = std::move(pooled);
  }

  absl::StatusOr<std::shared_ptr<const Population>> PoolLatest(const GameView& view) {
    PV_ASSIGN(const std::vector<FinishedStory> stories, LatestStories(view, 0));
    return Pool(view, stories);
  }

  // Waits only the first time.
  absl::StatusOr<std::shared_ptr<const Population>> Recent(const GameView& view,
                                                           WorkerPool& background) {
    MutexLock lock(mutex_);
    if (population_ == nullptr) {
      lock.Unlock();
      // Callers with short deadlines would otherwise each begin it and give up.
      const CallerScope nobody({});
      return PoolLatest(view);
    }
    if (Clock::now() > stale_at_) {
      stale_at_ = Clock::now() + kPopulationLife;
      background.Post([self = shared_from_this(), view] { self->PoolLatest(view).IgnoreError(); });
    }
    return population_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const std::shared_ptr<const Edition> edition_;
  std::once_flag sampled_;
  std::optional<DramaManager> manager_;
  Mutex mutex_;
  std::shared_ptr<const Population> population_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point stale_at_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<std::pair<GameView, std::shared_ptr<StoryQueries::StoryCache>>> StoryQueries::Open(
    const std::string& game) {
  PV_ASSIGN(GameView view, GameView::Of(engine_, store_, game));
  if (view.edition->story() == nullptr) {
    return absl::FailedPreconditionError("the game's definition has no story");
  }
  const MutexLock lock(mutex_);
  std::shared_ptr<StoryCache>& cache = caches_[game];
  if (cache == nullptr || cache->edition() != view.edition) {
    cache = std::make_shared<StoryCache>(view.edition);
  }
  return std::pair(std::move(view), cache);
}

absl::StatusOr<v1::ManageStoryResponse> StoryQueries::ManageStory(
    const v1::ManageStoryRequest& request) {
  PV_ASSIGN(const auto opened, Open(request.game()));
  const auto& [view, cache] = opened;
  const CompiledStory& story = cache->story();
  PV_ASSIGN(const std::optional<PlayerSnapshot> known, view.ReadPlayer(request.player_id()));
  PV_ASSIGN(const PlayerStory player, known ? StoryOf(known->row) : PlayerStory());
  std::vector<StoryStep> steps;
  const StoryRun story_run =
      request.restart() ? StoryRun(story.story) : player.Current(story, &steps);
  PV_ASSIGN(const auto population, cache->Recent(view, background_));
  const WeightEstimate estimate = population->Of(player.BeliefUnder(story));
  const v1::Game& game = view.edition->record().game();
  const v1::Story& definition = game.story();
  const ManagerAdvice advice = cache->manager().Advise(
      story_run, steps, Blend(story.story.author, estimate.weights, definition.player_share()),
      estimate.utility);

  v1::ManageStoryResponse response;
  response.set_on_tree(advice.on_tree);
  const auto id_of = [&](int action) {
    return action == kNoIndex ? "" : definition.manager_actions(action).id();
  };
  for (const auto& [action, chance] : advice.mix)
    (*response.mutable_chances())[id_of(action)] = chance;
  for (int point = 0; point < definition.plot_points_size(); ++point) {
    if (story_run.open()[point]) response.add_open(definition.plot_points(point).id());
  }
  uint64_t seed = SubSeed(PlayerSeed(game.id(), request.player_id()), player.finished());
  for (const StoryStep& taken : steps) {
    v1::StoryStep& step = *response.add_steps();
    step.set_plot_point(definition.plot_points(taken.point).id());
    step.set_manager_action(id_of(taken.action));
    seed = SubSeed(seed, taken.point);
  }
  const int action = advice.Draw(SplitMix(seed).Uniform());
  if (action == kNoIndex) return response;
  const bool withheld =
      game.rollout().shadow() ||
      view.GroupOf(request.player_id(), known ? SeedOfRow(known->row) : 0) == v1::GROUP_HOLDOUT;
  *(withheld ? response.mutable_would_act() : response.mutable_action()) =
      definition.manager_actions(action);
  return response;
}

absl::StatusOr<v1::GetStoryWeightsResponse> StoryQueries::GetStoryWeights(
    const v1::GetStoryWeightsRequest& request) {
  PV_ASSIGN(const auto opened, Open(request.game()));
  const auto& [view, cache] = opened;
  const CompiledStory& story = cache->story();
  const v1::Audience& audience = request.audience();
  if (!audience.player_id().empty() && audience.group() != 0) {
    return absl::InvalidArgumentError("the audience is a player or a group, not both");
  }
  if (!v1::Estimator_IsValid(request.estimator()) || !v1::Group_IsValid(audience.group())) {
    return absl::InvalidArgumentError("estimator or group is not one of its enum's values");
  }
  if (request.outlines_size() > kOutlines) {
    return absl::InvalidArgumentError(absl::StrCat("outlines is past the limit of ", kOutlines));
  }
  v1::Estimator estimator = request.estimator();
  if (estimator == 0) estimator = view.edition->record().game().story().estimator();
  if (estimator == 0) estimator = v1::ESTIMATOR_CHOICES;

  engine_.CheckpointIfCheap();
  PV_ASSIGN(const std::vector<FinishedStory> everyone, LatestStories(view, 0));
  std::vector<FinishedStory> stories;
  std::optional<PlayerStory> player;
  if (audience.player_id().empty()) {
    std::ranges::copy_if(everyone, std::back_inserter(stories), [&](const FinishedStory& told) {
      return audience.group() == 0 || told.record.group() == audience.group();
    });
  } else {
    PV_ASSIGN(const std::optional<PlayerSnapshot> known, view.ReadPlayer(audience.player_id()));
    if (!known) return absl::NotFoundError("no event of this player has arrived");
    PV_ASSIGN(player, StoryOf(known->row));
    PV_ASSIGN(stories, LatestStories(view, known->row.id));
  }

  WeightEstimate estimate;
  if (estimator != v1::ESTIMATOR_CHOICES) {
    KeepUnmanaged(stories);
    estimate = FromWholeStories(estimator, story.story, stories, everyone);
  } else if (player) {
    PV_ASSIGN(const auto population, cache->Pool(view, everyone));
    estimate = population->Of(player->BeliefUnder(story));
  } else {
    PV_ASSIGN(const std::vector<WeightBelief> beliefs, BeliefsBehind(view, stories));
    estimate = Population(story.story, beliefs).Typical();
  }

  v1::GetStoryWeightsResponse response;
  response.set_estimator(estimator);
  response.set_players(player ? 1 : PlayersIn(stories));
  response.set_stories(stories.size());
  const Weights author = Normalized(story.story.author);
  for (const int i : story.story.features) {
    v1::FeatureWeight& weight = *response.add_weights();
    weight.set_feature(story.feature_names[i]);
    *weight.mutable_weight() =
        IntervalOf(estimate.weights.at(i), estimate.low.at(i), estimate.high.at(i));
    weight.set_author_weight(author.at(i));
  }
  for (const v1::Outline& outline : request.outlines()) {
    PV_ASSIGN(const Features features, FeaturesOf(story, outline));
    *response.add_scores() = ScoreOf(story, features, estimate.weights);
  }
  return response;
}

absl::StatusOr<v1::ListStoriesResponse> StoryQueries::ListStories(
    const v1::ListStoriesRequest& request) {
  PV_ASSIGN(const auto opened, Open(request.game()));
  const auto& [view, cache] = opened;
  const CompiledStory& story = cache->story();
  engine_.CheckpointIfCheap();
  PV_ASSIGN(const auto population, cache->PoolLatest(view));
  v1::ListStoriesResponse response;
  const auto describe = [&](const Listed<StoryRow>& listed) -> absl::StatusOr<v1::ToldStory> {
    PV_ASSIGN(const FinishedStory finished, FinishedStory::Read(story, listed.row));
    v1::ToldStory told = ToMessage(listed);
    *told.mutable_score() =
        ScoreOf(story, finished.features, WeightsBefore(story, *population, finished));
    return told;
  };
  Page page;
  PV_TRY(FilterByPlayer(view, request.player_id(), page));
  PV_TRY(FillPage(view, request, Selection<StoryRow>{&Store::ListStories, {page}}, describe,
                  *response.mutable_stories(), response));
  return response;
}

absl::StatusOr<v1::GetStoryEffectResponse> StoryQueries::GetStoryEffect(
    const v1::GetStoryEffectRequest& request) {
  PV_ASSIGN(const auto opened, Open(request.game()));
  const auto& [view, cache] = opened;
  const CompiledStory& story = cache->story();
  engine_.CheckpointIfCheap();
  PV_ASSIGN(const std::vector<FinishedStory> stories, LatestStories(view, 0));
  PV_ASSIGN(const auto population, cache->Pool(view, stories));
  std::array<std::vector<ScoredStory>, 2> satisfaction;
  std::array<std::vector<ScoredStory>, 2> author;
  // Stories from a time with another holdout would set one time against another.
  const stored::v1::Edition& record = view.edition->record();
  const TimeSpan span = SpanOfExperiment(record, ExperimentToReport(record));
  for (const FinishedStory& told : stories) {
    if (told.record.group() == v1::GROUP_UNSPECIFIED ||
        !span.Overlaps({told.end_ms, told.end_ms + 1}))
      continue;
    const bool held = told.record.group() == v1::GROUP_HOLDOUT;
    satisfaction.at(held).push_back(
        {told.player, Evaluate(WeightsBefore(story, *population, told), told.features)});
    author.at(held).push_back({told.player, Evaluate(story.story.author, told.features)});
  }
  v1::GetStoryEffectResponse response;
  *response.mutable_satisfaction() = CompareScores(satisfaction);
  *response.mutable_author() = CompareScores(author);
  const auto unknown = [&](uint32_t symbol) {
    return symbol != 0 && story.Point(opened.first.Text(symbol)) == kNoIndex;
  };
  PV_ASSIGN(*response.mutable_unknown_plot_points(),
            view.Commonest(view.tallies(), Tally::kUnknownPlot, kUnknownPlotPoints,
                           {unknown, 1 + story.points.size()}));
  return response;
}

}  // namespace playvane
