// Turns an experiment's tallies into its results.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "playvane/stored/v1/stored.pb.h"
#include "playvane/v1/insight.pb.h"
#include "storage/rows.h"

namespace playvane {

struct ExperimentTallies {
  const stored::v1::Experiment& experiment;
  // Its end or, while it runs, the present time.
  int64_t until_ms = 0;
  bool running = false;
  std::span<const TallyRow> results;
  // Those from FirstOpenCohort on. Rows of other experiments are passed over.
  std::span<const TallyRow> cohorts;
  std::function<std::string(uint32_t)> name_of;
};

// The first day whose players have not had every chance to return by `until_ms`.
uint32_t FirstOpenCohort(int64_t until_ms);

// Fills in the groups, measures, metrics and differences. `effect` is as in GetSummaryRequest.
void ReportExperiment(const ExperimentTallies& tallies, double effect,
                      v1::GetSummaryResponse& summary);

}  // namespace playvane
