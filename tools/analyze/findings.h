// Runs every player of a log through the engine's fold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "playvane/analysis/v1/analysis.pb.h"
#include "server/model/preferences/lasting_change.h"
#include "tools/analyze/log_model.h"

namespace playvane {

using Findings = google::protobuf::RepeatedPtrField<analysis::v1::Finding>;

struct Verdicts {
  // By player, in the log's order, and then by action.
  Findings alarms;
  // The slot of each player's favourite at the end, or kNeutral while still learning.
  std::vector<uint8_t> favorites;
  // The profile's style that each was then nearest to, if they had a favourite.
  std::vector<std::optional<uint8_t>> styles;
  uint32_t sessions = 0;

  // Players who left the learning phase, and the actions on which an alarm could be raised.
  uint32_t watched_players = 0;
  uint64_t watched_actions = 0;

  // Players with enough choices for the verdict, and the evidence of those in its sample.
  uint32_t judged_players = 0;
  std::vector<ChangeEvidence> changes;
};

// Uses every core, and gives the same result with any number. `label` names the progress shown.
Verdicts JudgePlayers(const LogModel& model, const std::string& label);

// The index in `log` of the player who raised it.
size_t PlayerOf(const ActionLog& log, const analysis::v1::Finding& alarm);

// Keeps the `most` strongest, in their order. Confirmed shifts rank above undecided ones and those
// above dismissed ones, and then it goes by evidence.
void KeepStrongest(Findings& findings, size_t most);

}  // namespace playvane
