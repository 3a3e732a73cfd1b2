#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "playvane/v1/insight.pb.h"
#include "server/engine/tallies/experiment_record.h"

namespace playvane::lab {

// What one player did on one day.
struct DayOfPlay {
  double sessions = 1;
  double actions = 0;
  double seconds = 0;
  double revenue = 0;
};

// The server's experiments, from enrolment through tallies to the summary, without models or a
// store.
class TrialGame {
 public:
  TrialGame(size_t players, uint64_t seed);

  // From the start of today.
  void SetRollout(double holdout, bool shadow = false);
  bool Treated(size_t player) const;
  void Play(size_t player, const DayOfPlay& play);
  // Ends the day, and returns what GetSummary would say of the present experiment.
  v1::GetSummaryResponse EndDay(double effect = 0.05);

 private:
  uint64_t seed_;
  int64_t today_ms_;
  Vocabulary vocabulary_;
  std::unique_ptr<Edition> edition_;
  std::vector<ExperimentRecord> records_;
  TallyChanges changes_;
  std::map<std::tuple<int, uint32_t, uint32_t, uint32_t>, double>
      tallies_;  // By kind, period, a and b.
};

}  // namespace playvane::lab
