#include "server/model/drama_manager.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "server/model/random.h"

namespace playvane {
namespace {

using Mix = std::vector<ManagerAdvice::Share>;

// Appeal grows by e to this power with each standard deviation of the evaluation.
constexpr double kAppealSharpness = 3;
// The same for an expected evaluation, times the root of the stories' length: one step of n moves
// it by only about 1 / sqrt(n) deviations.
constexpr double kStepSharpness = 12;
// The forecast counts as this many sampled stories under a child.
constexpr double kForecastStories = 100;
// The most pairs of action and plot point that one piece of advice weighs.
constexpr int kWeighedOptions = 8192;
// An action this much less likely than the best is left out.
constexpr double kLeastShare = 1e-3;

// Relative to doing nothing, which is as likely as the other `choices` - 1 together.
double PriorOdds(int action, size_t choices) {
  return action == kNoIndex ? 1 : 1 / static_cast<double>(choices - 1);
}

double TotalOf(const Mix& mix) {
  double total = 0;
  for (const ManagerAdvice::Share& share : mix) total += share.chance;
  return total;
}

// Evaluations under a goal, in standard deviations above the samples' mean.
class StandardScore {
 public:
  StandardScore(const StoryForecast& forecast, Weights goal) {
    // Only the game knows what would move its own features.
    std::fill(goal.begin() + kFirstOwnFeature, goal.end(), 0);
    goal_ = goal;
    mean_ = forecast.Mean(goal);
    // The floor keeps rounding from being magnified where all samples evaluate alike.
    deviation_ = std::max(forecast.Deviation(goal), 1e-6);
  }

  bool indifferent() const { return goal_ == Weights{}; }
  double Of(const Features& features) const {
    return (Evaluate(goal_, features) - mean_) / deviation_;
  }
  double Appeal(const Features& features) const {
    const double score = Of(features);
    // The cap keeps sums finite.
    return score < -1 ? 0 : std::exp(kAppealSharpness * std::min(score, 100.0));
  }

 private:
  Weights goal_;
  double mean_;
  double deviation_;
};

// The target's mass under each action at a node of a whole tree, given that it is reached.
Mix TargetMasses(const StoryTree::Node& node, const StandardScore& score, const Weights& utility) {
  Mix mix;
  std::vector<PlotOption> options;
  for (auto child = node.children.begin(); child != node.children.end();) {
    ManagerAdvice::Share share{child->step.action};
    options.clear();
    for (auto it = child; it != node.children.end() && it->step.action == share.action; ++it) {
      options.push_back(it->option);
    }
    for (const double chance : ChoiceChances(options, utility)) {
      share.chance +=
          chance * (child->children.empty() ? score.Appeal(child->option.features)
                                            : TotalOf(TargetMasses(*child, score, utility)));
      ++child;
    }
    mix.push_back(share);
  }
  const double total_odds = mix.size() > 1 ? 2 : 1;
  for (auto& [action, mass] : mix) mass *= PriorOdds(action, mix.size()) / total_odds;
  return mix;
}

// The score that `managed` can expect. `node`, which may be null, is where it was before `action`.
double ExpectedScore(const Telling& managed, int action, const StoryTree::Node* node,
                     const StoryForecast& forecast, const StandardScore& score,
                     const Weights& utility) {
  const std::vector<PlotOption> options = managed.Options();
  if (options.empty()) return -std::numeric_limits<double>::infinity();
  const std::vector<double> chances = ChoiceChances(options, utility);
  double expected = 0;
  for (size_t i = 0; i < options.size(); ++i) {
    Features outcome = forecast.Outcome(options[i], managed.length() + 1);
    if (const auto* child = node != nullptr ? node->Child({action, options[i].point}) : nullptr) {
      for (int f = 0; f < kFeatureCount; ++f) {
        outcome[f] = (kForecastStories * outcome[f] + child->outcomes[f]) /
                     (kForecastStories + child->stories);
      }
    }
    expected += chances[i] * score.Of(outcome);
  }
  return expected;
}

// In proportion to the estimated target's mass under each action. Empty if nothing can happen.
Mix EstimatedMasses(const Telling& telling, const StoryTree::Node* node,
                    const StoryForecast& forecast, const StandardScore& score,
                    const Weights& utility, uint64_t seed) {
  const int most = kWeighedOptions / static_cast<int>(telling.open().count() + 1);
  const std::vector<int> actions = ActionsToWeigh(telling, most, seed);
  std::vector<double> scores;
  scores.reserve(actions.size());
  for (const int action : actions) {
    Telling managed = telling;
    managed.Manage(action);
    scores.push_back(ExpectedScore(managed, action, node, forecast, score, utility));
  }
  const double best = std::ranges::max(scores);
  const double sharpness = kStepSharpness * std::sqrt(forecast.length());
  Mix mix;
  for (size_t i = 0; i < actions.size() && std::isfinite(best); ++i) {
    const double odds = std::exp(sharpness * (scores[i] - best));
    if (odds < kLeastShare) continue;
    mix.push_back({actions[i], odds * PriorOdds(actions[i], actions.size())});
  }
  return mix;
}

}  // namespace

int ManagerAdvice::Draw(double uniform) const {
  for (const Share& share : mix) {
    uniform -= share.chance;
    if (uniform < 0) return share.action;
  }
  return mix.empty() ? kNoIndex : mix.back().action;
}

DramaManager::DramaManager(const Story& story, uint64_t seed) : tree_(story, seed), seed_(seed) {}

double DramaManager::Appeal(const Features& features, const Weights& goal) const {
  return StandardScore(tree_.forecast(), goal).Appeal(features);
}

ManagerAdvice DramaManager::Advise(const Telling& telling, std::span<const StoryStep> steps,
                                   const Weights& goal, const Weights& utility) const {
  const StandardScore score(tree_.forecast(), goal);
  const StoryTree::Node* node = tree_.Find(steps);
  if (score.indifferent()) return {{{kNoIndex, 1}}, node != nullptr};
  ManagerAdvice advice;
  if (node != nullptr && tree_.whole()) {
    advice.mix = TargetMasses(*node, score, utility);
    std::erase_if(advice.mix, [&](const ManagerAdvice::Share& share) {
      return !(share.chance > 0) || (share.action != kNoIndex && !telling.CanManage(share.action));
    });
    // Where the target wants none of the stories ahead, the fallback makes the best of them.
    if (advice.mix.empty()) node = nullptr;
  }
  if (advice.mix.empty()) {
    const uint64_t seed = SubSeed(seed_, steps.size());
    advice.mix = EstimatedMasses(telling, node, tree_.forecast(), score, utility, seed);
  }
  if (advice.mix.empty()) advice.mix = {{kNoIndex, 1}};
  const double total = TotalOf(advice.mix);
  for (ManagerAdvice::Share& share : advice.mix) share.chance /= total;
  advice.on_tree = node != nullptr;
  return advice;
}

}  // namespace playvane
