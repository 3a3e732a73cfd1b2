// Gathers a sample of a game's play as the choices that the model was given, and fits a profile to
// it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/fitting/showing_log.h"
#include "server/model/preferences/profile_fit.h"
#include "server/players/scratch_player.h"

namespace playvane {

struct Traces {
  std::vector<Trace> players;
  std::vector<Showing> showings;
  // The name of each location that the traces number. The first stands for an unknown one.
  std::vector<std::string> locations = {""};
  // Above one only if some of the play was real-time.
  double actions_per_choice = 1;
  // Whether the game's profile is to say that it is real-time.
  bool real_time = false;
};

// Folds one player's events, and keeps the last `limit` choices.
class TraceBuilder {
 public:
  // `edition` must outlive it. `whole` says whether the events begin with the player's first.
  TraceBuilder(const Edition& edition, size_t limit, bool whole);
  TraceBuilder(const TraceBuilder&) = delete;

  // An event that is not `kept` sets the scene for later ones, and adds no choice.
  void Add(Id session, uint64_t seq, const Event& event, bool kept = true);

  size_t size() const { return std::min(choices_.size(), limit_); }
  Trace Last() const;
  // No more than `limit` of these either.
  std::span<const Showing> LastShowings() const;
  // How much has been added, and the choices that those actions made.
  uint64_t events() const { return events_; }
  uint64_t actions() const { return actions_; }
  uint64_t choices_made() const { return player_.player().model().choice_count(); }
  bool had_burst() const { return had_burst_; }

 private:
  const Edition& edition_;
  const size_t limit_;
  ScratchPlayer player_;
  ShowingLog showings_;
  std::vector<Choice> made_;                    // By the last event.
  std::vector<std::pair<Id, Choice>> choices_;  // With their sessions.
  // Sessions whose events so far began in the middle of a scene, or of a game that has none.
  absl::flat_hash_set<Id> mid_scene_;
  uint64_t events_ = 0;
  uint64_t actions_ = 0;
  bool had_burst_ = false;
};

// A player whose actions a fit could use.
struct TraceSource {
  absl::string_view player_id;
  uint64_t actions = 0;
};

// Calls `begin` once, saying whether what follows is all of the play of the player at `index`, and
// adds at least their last `events` events to the builder that it returns.
using PlayReader = absl::FunctionRef<absl::Status(
    size_t index, uint64_t events, absl::FunctionRef<TraceBuilder&(bool whole)> begin)>;

// The latest choices of a fair sample of `players`, whatever their order.
absl::StatusOr<Traces> GatherTraces(const Edition& edition, const Vocabulary& vocabulary,
                                    std::span<const TraceSource> players, PlayReader read);

// Nothing if there are too few actions.
std::optional<v1::Profile> FitToTraces(const Edition& edition, const Traces& traces);

// Whether a profile has lifts and no tastes, as those of releases before 0.1.3 do.
bool LacksTastes(const v1::Profile& profile);
// The edition's own profile, with its lifts as they are and the rest fitted. Nothing if there are
// too few actions.
std::optional<v1::Profile> FitTastesToTraces(const Edition& edition, const Traces& traces);

}  // namespace playvane
