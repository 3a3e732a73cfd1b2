#include "server/model/story_effect.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace playvane {

ScoreSummary SummarizeScores(std::span<const ScoredStory> stories) {
  ScoreSummary summary{.stories = stories.size()};
  const auto count = static_cast<double>(stories.size());
  for (const ScoredStory& story : stories) summary.mean += story.score / count;
  std::map<uint64_t, double> residuals;
  for (const ScoredStory& story : stories) {
    const double residual = story.score - summary.mean;
    residuals[story.player] += residual;
    if (count > 1) summary.variance += residual * residual / (count - 1);
  }
  summary.players = residuals.size();
  const auto players = static_cast<double>(summary.players);
  for (const auto& [player, sum] : residuals) {
    if (players > 1) summary.mean_variance += sum * sum / (count * count) * players / (players - 1);
  }
  return summary;
}

std::optional<StoryEffect> EffectOf(const ScoreSummary& managed, const ScoreSummary& unmanaged) {
  if (managed.players < 2 || unmanaged.players < 2) return std::nullopt;
  // Scores this alike differ only by rounding.
  constexpr double kLeastVariance = 1e-18;
  const auto spare = [](size_t count) { return static_cast<double>(count - 1); };
  const double difference = managed.mean - unmanaged.mean;
  const double variance = managed.mean_variance + unmanaged.mean_variance;
  if (variance < kLeastVariance) return StoryEffect{{difference, 0}, {}};

  // Welch's degrees of freedom.
  const double freedom = variance * variance /
                         (std::pow(managed.mean_variance, 2) / spare(managed.players) +
                          std::pow(unmanaged.mean_variance, 2) / spare(unmanaged.players));
  const double t = boost::math::quantile(boost::math::students_t(freedom), 0.975);
  const double pooled =
      (managed.variance * spare(managed.stories) + unmanaged.variance * spare(unmanaged.stories)) /
      (spare(managed.stories) + spare(unmanaged.stories));
  const double size = difference / std::sqrt(pooled);
  // The second term is for the pooled deviation being an estimate too (Hedges and Olkin).
  const double size_variance =
      variance / pooled + size * size / (2 * (spare(managed.players) + spare(unmanaged.players)));
  return StoryEffect{{difference, t * std::sqrt(variance)}, {size, t * std::sqrt(size_variance)}};
}

}  // namespace playvane
