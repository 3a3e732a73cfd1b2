#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/logs/action_log.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/fitting/traces.h"
#include "server/players/scratch_player.h"
#include "tools/analyze/ranked_types.h"

namespace playvane {

// A log under one definition: its rows as the events that a server would be sent, and the edition
// that would judge them. Thread-safe once built.
class LogModel {
 public:
  using Visitor = absl::FunctionRef<void(Id session, const Event&)>;

  // Fits a profile to the log unless `definition` has one. `log` must outlive the result.
  // InvalidArgument for a definition that a server would refuse, or that names none of the log's
  // types.
  static absl::StatusOr<std::unique_ptr<LogModel>> Build(const ActionLog& log,
                                                         const v1::PutGameRequest& definition);

  const ActionLog& log() const { return log_; }
  const Edition& edition() const { return *edition_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  const RankedTypes& types() const { return ranked_types_; }

  // The player at `index` in the log, before their first event.
  ScratchPlayer NewPlayer(size_t index) const;
  // Their events, in order.
  void ForEachEvent(size_t index, Visitor visit) const;
  // The choices that a fit goes by.
  absl::StatusOr<Traces> Sample() const;

 private:
  explicit LogModel(const ActionLog& log) : log_(log) {}

  void NumberNames();

  absl::StatusOr<v1::Profile> Fit() const;

  const ActionLog& log_;
  mutable Vocabulary vocabulary_;
  std::unique_ptr<const Edition> edition_;
  RankedTypes ranked_types_;
  // Indexed as the log's lists are.
  std::vector<Name> types_;
  std::vector<Name> locations_;
  std::vector<std::vector<Name>> offers_;
  absl::flat_hash_map<absl::string_view, std::span<const ExportedEvent>> exported_;
};

}  // namespace playvane
