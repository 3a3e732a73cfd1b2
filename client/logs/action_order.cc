#include "client/logs/action_order.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "client/logs/actions/overlaps.h"
#include "client/logs/columns/advice.h"

namespace playvane {
namespace {

// How often a value rises and falls from one of a player's actions to the next.
struct Slope {
  void Add(int64_t before, int64_t after) {
    up += after > before;
    down += after < before;
  }

  uint64_t up = 0;
  uint64_t down = 0;
};

bool IsSameRow(const LoggedAction& a, const LoggedAction& b) {
  return std::tie(a.order, a.session, a.time, a.type, a.location) ==
         std::tie(b.order, b.session, b.time, b.type, b.location);
}

bool SameOrder(const LoggedAction& a, const LoggedAction& b) { return a.order == b.order; }

class ActionSorter {
 public:
  ActionSorter(ActionLog& log, const LogOptions& options) : log_(log), options_(options) {}

  absl::Status ByOrderColumn();
  void ByTime();

 private:
  // Call it while the actions are in the files' order.
  void FindNewestFirstFiles(int64_t LoggedAction::*key, bool across_sessions);
  // Rises as the files go from their oldest rows to their newest.
  int64_t Place(const LoggedAction& action) const;
  // Equal rows go by their Place.
  template <typename Key>
  void Sort(std::vector<LoggedAction>& actions, Key key) const;
  void SortWithinSessions(std::vector<LoggedAction>& actions, int64_t LoggedAction::*key) const;
  // Returns whether a player still has an order twice.
  bool SortAndDropRepeats();
  absl::Status SortBySessionAndOrder();
  absl::Status CheckOrderFollowsTime() const;
  const std::string& OrderColumn() const {
    return log_.columns_taken.at(RoleName(ColumnRole::kOrder));
  }
  bool OrderIsChosen() const { return options_.columns.contains(ColumnRole::kOrder); }

  ActionLog& log_;
  const LogOptions& options_;
  // By file.
  std::vector<bool> newest_first_;
};

void ActionSorter::FindNewestFirstFiles(int64_t LoggedAction::*key, bool across_sessions) {
  std::vector<Slope> slopes(log_.lines_before.size());
  for (const PlayerLog& player : log_.players) {
    for (size_t i = 1; i < player.actions.size(); ++i) {
      const LoggedAction& before = player.actions[i - 1];
      const LoggedAction& action = player.actions[i];
      const size_t file = FileOfLine(log_, action.line);
      if (before.line > log_.lines_before[file] &&
          (across_sessions || before.session == action.session)) {
        slopes[file].Add(before.*key, action.*key);
      }
    }
  }
  // A file that is shuffled, or has a few rows out of place, is not.
  constexpr uint64_t kFallsForEachRise = 4;
  constexpr uint64_t kLeastFalls = 3;
  for (const Slope& slope : slopes) {
    newest_first_.push_back(slope.down >= kLeastFalls + kFallsForEachRise * slope.up);
  }
}

int64_t ActionSorter::Place(const LoggedAction& action) const {
  const size_t file = FileOfLine(log_, action.line);
  const int64_t line = action.line;
  return (static_cast<int64_t>(file) << 34) + (newest_first_[file] ? -line : line);
}

template <typename Key>
void ActionSorter::Sort(std::vector<LoggedAction>& actions, Key key) const {
  const auto is_before = [&](const LoggedAction& a, const LoggedAction& b) {
    const auto comparison = std::invoke(key, a) <=> std::invoke(key, b);
    return std::is_eq(comparison) ? Place(a) < Place(b) : std::is_lt(comparison);
  };
  if (!std::ranges::is_sorted(actions, is_before)) std::ranges::sort(actions, is_before);
}

void ActionSorter::SortWithinSessions(std::vector<LoggedAction>& actions,
                                      int64_t LoggedAction::*key) const {
  using Start = std::pair<int64_t, int64_t>;
  absl::flat_hash_map<uint32_t, Start> starts;
  for (const LoggedAction& action : actions) {
    const Start start(log_.has_dates ? action.time : 0, Place(action));
    Start& earliest = starts.try_emplace(action.session, start).first->second;
    earliest = std::min(earliest, start);
  }
  Sort(actions,
       [&](const LoggedAction& action) { return std::pair(starts[action.session], action.*key); });
}

bool ActionSorter::SortAndDropRepeats() {
  uint64_t dropped = 0;
  bool repeats = false;
  for (PlayerLog& player : log_.players) {
    std::vector<LoggedAction>& actions = player.actions;
    Sort(actions, [](const LoggedAction& a) { return std::tuple(a.order, a.session, a.time); });
    const auto end = std::unique(actions.begin(), actions.end(), IsSameRow);
    dropped += actions.end() - end;
    actions.erase(end, actions.end());
    repeats = repeats || std::ranges::adjacent_find(actions, SameOrder) != actions.end();
  }
  log_.repeated_rows += dropped;
  return repeats;
}

absl::Status ActionSorter::SortBySessionAndOrder() {
  for (PlayerLog& player : log_.players) {
    SortWithinSessions(player.actions, &LoggedAction::order);
    const auto tie = std::ranges::adjacent_find(player.actions, [](const auto& a, const auto& b) {
      return a.session == b.session && SameOrder(a, b);
    });
    if (tie == player.actions.end()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(PlaceOfLine(log_, tie[0].line), " and ", PlaceOfLine(log_, tie[1].line),
                     ": player ", Quoted(player.id), " has ", Quoted(OrderColumn()), " ",
                     tie->order, " twice in one session; remove one, or ignore the column with ",
                     Alternatives(options_.command, {ColumnFlag(ColumnRole::kOrder, "")})));
  }
  log_.notes.push_back(absl::StrCat(
      "The order column starts again in each session, so a player's sessions follow ",
      log_.has_dates ? "their first times." : "the order in which the file first names them."));
  return absl::OkStatus();
}

// A data frame's `index` only numbers the rows of the file, however they were sorted.
absl::Status ActionSorter::CheckOrderFollowsTime() const {
  if (!log_.has_dates || OrderIsChosen()) return absl::OkStatus();
  Slope slope;
  for (const PlayerLog& player : log_.players) {
    for (size_t i = 1; i < player.actions.size(); ++i) {
      slope.Add(player.actions[i - 1].time, player.actions[i].time);
    }
  }
  constexpr uint64_t kTellingFalls = 5;
  if (slope.down < kTellingFalls || slope.down * 4 < slope.up) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "in the order of ", Quoted(OrderColumn()), ", the time goes back in ",
      Counted(slope.down, "row"), "; go by the time or by that column, with ",
      Alternatives(options_.command, {ColumnFlag(ColumnRole::kOrder, ""),
                                      ColumnFlag(ColumnRole::kOrder, OrderColumn())})));
}

absl::Status ActionSorter::ByOrderColumn() {
  FindNewestFirstFiles(&LoggedAction::order, /*across_sessions=*/false);
  absl::Status status = SortAndDropRepeats() ? SortBySessionAndOrder() : absl::OkStatus();
  if (status.ok()) return CheckOrderFollowsTime();
  if (!log_.has_dates || OrderIsChosen()) return status;
  for (PlayerLog& player : log_.players) {
    Sort(player.actions, [](const LoggedAction& a) { return std::pair(a.time, a.order); });
  }
  log_.notes.push_back(absl::StrCat("The order column, ", Quoted(OrderColumn()),
                                    ", repeats within a session, so the rows go by their times."));
  return absl::OkStatus();
}

void ActionSorter::ByTime() {
  FindNewestFirstFiles(&LoggedAction::time, /*across_sessions=*/log_.has_dates);
  for (PlayerLog& player : log_.players) {
    if (log_.has_dates) {
      Sort(player.actions, &LoggedAction::time);
    } else {
      SortWithinSessions(player.actions, &LoggedAction::time);
    }
  }
  if (log_.has_dates) DropOverlaps(log_);
}

}  // namespace

absl::Status OrderActions(ActionLog& log, const LogOptions& options) {
  ActionSorter sorter(log, options);
  if (log.columns_taken.contains(RoleName(ColumnRole::kOrder))) return sorter.ByOrderColumn();
  if (log.columns_taken.contains(RoleName(ColumnRole::kTime))) sorter.ByTime();
  return absl::OkStatus();
}

void MarkScenes(ActionLog& log) {
  struct Latest {
    const PlayerLog* player = nullptr;
    const LoggedAction* action = nullptr;
  };
  // By session id, which players may share.
  std::vector<Latest> sessions(log.sessions.size());
  for (PlayerLog& player : log.players) {
    for (LoggedAction& action : player.actions) {
      const Latest before = std::exchange(sessions[action.session], {&player, &action});
      action.starts_scene = before.player != &player || before.action->offer != action.offer ||
                            before.action->location != action.location;
    }
  }
}

}  // namespace playvane
