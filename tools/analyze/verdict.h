// The report's first answer: how many of a log's players really changed, and what to do next.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "client/logs/action_log.h"
#include "playvane/analysis/v1/analysis.pb.h"
#include "server/model/preferences/lasting_change.h"
#include "tools/analyze/population/renames.h"

namespace playvane {

// For each player, whether to weigh their history. It takes everyone who played long enough or, in
// a large log, a sample that depends only on their ids.
std::vector<bool> SampleForVerdict(const ActionLog& log);

// `sample` is the evidence of those taken, and `judged` counts everyone with kChoicesToJudge
// choices.
analysis::v1::Verdict VerdictOf(std::span<const ChangeEvidence> sample, size_t judged,
                                std::span<const Rename> renames);

}  // namespace playvane
