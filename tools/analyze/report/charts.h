#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "playvane/analysis/v1/analysis.pb.h"
#include "tools/analyze/log_model.h"

namespace playvane {

using AlarmsByAction = std::map<uint32_t, const analysis::v1::Finding*>;

// Charts some of the alarms of the player at `index` in the log, in one pass over their events.
analysis::v1::PlayerCharts ChartPlayer(const LogModel& model, size_t index,
                                       const AlarmsByAction& alarms);

}  // namespace playvane
