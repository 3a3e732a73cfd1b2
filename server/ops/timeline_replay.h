// A timeline's curves are stored nowhere: its events are applied again, after a lead-in.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/engine/stored/past.h"
#include "server/ops/game_view.h"
#include "server/ops/timeline_builder.h"

namespace playvane {

// The player's count of actions after some of their events, by session and sequence number.
using ActionCountsAt = std::map<std::pair<Id, uint64_t>, uint64_t>;

// Those that the records give.
ActionCountsAt CountsAtAlarms(const std::vector<ShiftRow>& records);

// Where some events lie among all of the player's.
struct Extent {
  // The latest of `counts` that it meets places it.
  static absl::StatusOr<Extent> Of(const Past& past, const ActionCountsAt& counts);

  // How many actions the player had made before the first event. Nothing if that is unknown.
  std::optional<uint64_t> earlier_actions;
  uint64_t actions = 0;
  uint64_t first_order = 0;
  uint64_t last_order = 0;
};

// What some events have in a window.
struct Survey {
  static absl::StatusOr<Survey> Of(const Past& past, const Extent& extent,
                                   const TimelineWindow& window);

  uint64_t actions = 0;
  uint64_t entries = 0;  // In sequence numbers.
  int64_t last_ms = 0;
  bool has_gaps = false;  // Whether events are missing between those in the window.
  std::set<Id> sessions;
  // The editions to apply the events under. Each event takes the first that is not before its own.
  std::vector<uint32_t> editions;
};

struct Replay {
  const GameView& view;
  const std::string& player_id;
  const HeldPlayer& held;
  const Past& past;
  const Extent& extent;
  const Survey& survey;
  TimelineWindow window;
  // Oldest first.
  std::vector<ShiftRow> records;
  // If set, the only record whose decisions are kept.
  uint32_t number = 0;
};

struct Replayed {
  // With its points, placements and decisions.
  v1::GetTimelineResponse timeline;
  // For each record that was open in the window, by number, the actions that it covers.
  std::map<uint32_t, TimelineWindow> covered;
};

absl::StatusOr<Replayed> ReplayTimeline(Replay replay);

}  // namespace playvane
