#include "tools/lab/log_game.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/replay/printable.h"

namespace playvane::lab {

absl::StatusOr<v1::Game> GameOfLog(const ActionLog& log, const std::vector<std::string>& neutral) {
  std::vector<std::string> types = TypesByUse(log);
  for (const std::string& type : neutral) {
    if (std::ranges::find(log.types, type) == log.types.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the neutral type ", Quoted(type), " is not in the log"));
    }
    std::erase(types, type);
  }
  if (types.empty()) return absl::InvalidArgumentError("every type in the log is neutral");
  types.resize(std::min<size_t>(types.size(), kMaxTypes));
  v1::Game game;
  game.set_id("log");
  game.mutable_action_types()->Assign(types.begin(), types.end());
  return game;
}

std::vector<Trace> TracesOfLog(const ActionLog& log, const v1::Game& game) {
  std::vector<int> slots;
  for (const std::string& type : log.types) {
    const auto& names = game.action_types();
    const auto found = std::ranges::find(names, type);
    slots.push_back(found == names.end() ? kNeutral : static_cast<int>(found - names.begin()));
  }
  std::vector<Trace> traces;
  for (const PlayerLog& player : log.players) {
    Trace& trace = traces.emplace_back();
    trace.reserve(player.actions.size());
    for (const LoggedAction& action : player.actions) {
      const bool located = !log.locations[action.location].empty();
      trace.push_back({.type = slots[action.type], .location = located ? action.location + 1 : 0});
    }
  }
  return traces;
}

}  // namespace playvane::lab
