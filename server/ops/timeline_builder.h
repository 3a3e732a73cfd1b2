#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/ops/record_spans.h"
#include "server/players/scratch_player.h"

namespace playvane {

// The events that a timeline shows: those of one session, or of all, from the scene before the
// action with index `first` to the action `last`.
struct TimelineWindow {
  bool operator==(const TimelineWindow&) const = default;
  bool Shows(Id of_session, uint64_t actions_before) const {
    return (session == 0 || session == of_session) && first <= actions_before &&
           actions_before <= last;
  }

  Id session = 0;
  uint64_t first = 0;
  uint64_t last = std::numeric_limits<uint64_t>::max();
};

// Applies events to a player, and records what the model makes of those in a window.
class TimelineBuilder {
 public:
  // Everything here must outlive the builder.
  struct Subject {
    const Vocabulary& vocabulary;
    const Edition& present;  // It names the types.
    // The player's, as RecordSpans takes them.
    const std::vector<ShiftRow>& records;
    TimelineWindow window;
    uint64_t actions = 0;  // How many of the actions to come are in the window.
    // If set, the only record whose decisions are kept.
    uint32_t number = 0;
  };

  TimelineBuilder(const Subject& subject, ScratchPlayer& player);

  // `session_id` is the raw one.
  void Apply(Id session_key, const std::string& session_id, uint64_t seq, const Event& event,
             const Edition& edition, const Stamp& stamp);
  // The points, placements and decisions. Call it before Spans.
  v1::GetTimelineResponse Finish();

  // The records that were open during the events shown, oldest first.
  std::vector<RecordSpans::Span> Spans() const;

 private:
  // An event that has just been applied.
  struct Applied {
    const Session& session;
    const std::string& session_id;
    const Event& event;
    const Edition& edition;
    RecordSpans::Step step;
  };
  template <typename Message>
  struct Noted {
    uint64_t order;
    Message message;
  };

  std::string Text(uint32_t symbol) const;
  std::string TypeName(const Edition& edition, int slot) const;
  void NotePlaced(const Applied& applied, const Placed& distraction);
  // Says what became of the latest placement of a distraction.
  void NoteUsed(const Applied& applied, const Placed& distraction);
  void NoteDecision(const Applied& applied);
  void NoteAction(const Applied& applied);

  const Subject subject_;
  ScratchPlayer& player_;
  const uint64_t step_;
  RecordSpans spans_;
  uint64_t shown_ = 0;
  // The orders of the first and the last event shown.
  std::optional<std::pair<uint64_t, uint64_t>> orders_;
  std::deque<Noted<v1::Placement>> placements_;
  uint64_t placed_ = 0;  // With those that `placements_` has dropped.
  // By session and distraction, the latest placement, if it is shown and nothing has come of it.
  absl::flat_hash_map<std::pair<Id, uint32_t>, uint64_t> standing_;
  std::deque<Noted<v1::SceneDecision>> decisions_;
  v1::GetTimelineResponse timeline_;
};

}  // namespace playvane
