#include "server/games/experiments.h"

#include <algorithm>

#include "base/random.h"
#include "server/games/limits.h"

namespace playvane {

void FollowRollout(int64_t time_ms, stored::v1::Edition& record) {
  const v1::Rollout& rollout = record.game().rollout();
  auto& experiments = *record.mutable_experiments();
  stored::v1::Experiment next;
  if (!experiments.empty()) {
    next = *experiments.rbegin();
    if (next.holdout() == rollout.holdout() && next.shadow() == rollout.shadow()) return;
  }
  next.set_number(next.number() + 1);
  next.set_start_ms(std::max(time_ms, next.start_ms()));
  next.set_holdout(rollout.holdout());
  next.set_shadow(rollout.shadow());
  if (experiments.size() == limits::kExperiments) experiments.erase(experiments.begin());
  *experiments.Add() = next;
}

v1::Group GroupIn(const stored::v1::Experiment& experiment, uint64_t seed) {
  // A stream of its own, so that the group has nothing to do with how the player's ties break.
  constexpr uint64_t kHoldoutStream = ~uint64_t{0};
  const bool held = SplitMix(SubSeed(seed, kHoldoutStream)).Uniform() < experiment.holdout();
  return held ? v1::GROUP_HOLDOUT : v1::GROUP_TREATMENT;
}

const stored::v1::Experiment* FindExperiment(const stored::v1::Edition& record, uint32_t number) {
  const int64_t index = int64_t{number} - record.experiments(0).number();
  return index >= 0 && index < record.experiments_size()
             ? &record.experiments(static_cast<int>(index))
             : nullptr;
}

TimeSpan SpanOfExperiment(const stored::v1::Edition& record, int index) {
  TimeSpan span{.since_ms = record.experiments(index).start_ms()};
  if (index + 1 < record.experiments_size())
    span.until_ms = record.experiments(index + 1).start_ms();
  return span;
}

int ExperimentToReport(const stored::v1::Edition& record, const TimeSpan& span) {
  int latest = -1;
  for (int index = record.experiments_size(); index-- > 0;) {
    if (!SpanOfExperiment(record, index).Overlaps(span)) continue;
    if (record.experiments(index).holdout() > 0) return index;
    latest = std::max(latest, index);
  }
  return latest;
}

}  // namespace playvane
