// A game's experiments: the times in which its holdout and mode stayed the same.
#pragma once

#include <cstdint>

#include "playvane/stored/v1/stored.pb.h"
#include "server/games/time_span.h"

namespace playvane {

// Begins an experiment if the record has none, or its definition no longer fits the latest.
void FollowRollout(int64_t time_ms, stored::v1::Edition& record);

// Whether the holdout and the others are treated differently.
inline bool SplitsPlayers(const stored::v1::Experiment& experiment) {
  return !experiment.shadow() && experiment.holdout() > 0 && experiment.holdout() < 1;
}

// The group of the player who has this seed.
v1::Group GroupIn(const stored::v1::Experiment& experiment, uint64_t seed);

// Null if the record has none of that number.
const stored::v1::Experiment* FindExperiment(const stored::v1::Edition& record, uint32_t number);

// Of the record's experiment at `index`.
TimeSpan SpanOfExperiment(const stored::v1::Edition& record, int index);

// The index of the latest experiment in `span` that has a holdout, or else of the latest in it, or
// else -1.
int ExperimentToReport(const stored::v1::Edition& record, const TimeSpan& span = {});

}  // namespace playvane
