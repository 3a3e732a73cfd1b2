#include "client/logs/actions/play_time.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace playvane {
namespace {

// After this long, analytics products take a session to be over.
constexpr int64_t kBreakMs = 30 * 60'000;
// What a break adds to the play time. A server counts no more of any gap.
constexpr int64_t kCountedOfBreakMs = 2 * 60'000;
constexpr int64_t kSecondMs = 1'000;
constexpr int64_t kMinuteMs = 60'000;

// The step of the log's clock: a millisecond, a second, a minute, or 0 if it is coarser and
// gives a player two actions at one time.
int64_t ClockStepMs(const ActionLog& log, int64_t per_ms) {
  // Some time zones lie at quarters of an hour.
  int64_t step = 15 * kMinuteMs;
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) {
      step = std::gcd(step, action.time / per_ms);
      if (step % kSecondMs != 0) return 1;
    }
  }
  const bool has_ties = std::ranges::any_of(log.players, [](const PlayerLog& player) {
    return std::ranges::adjacent_find(player.actions, {}, &LoggedAction::time) !=
           player.actions.end();
  });
  if (step == 15 * kMinuteMs && has_ties) return 0;
  return step % kMinuteMs == 0 ? kMinuteMs : kSecondMs;
}

// A clock of whole seconds gives ten shots one time, and they would pass for ten turns. So they are
// spread evenly over their second. That needs play in a neighbouring second to show that the clock
// was running: rows that were stamped together on upload stay as they are.
void SpreadOverSteps(std::span<int64_t> times, int64_t step_ms) {
  constexpr int64_t kLeastGapMs = 10;
  int64_t before = 0;
  for (size_t first = 0, end = 0; first < times.size(); first = end) {
    const int64_t time = times[first];
    while (end < times.size() && times[end] == time) ++end;
    const auto count = static_cast<int64_t>(end - first);
    const bool was_running = (first > 0 && time - before == step_ms) ||
                             (end < times.size() && times[end] - time == step_ms);
    before = time;
    if (!was_running || count * kLeastGapMs > step_ms) continue;
    for (int64_t i = 0; i < count; ++i) times[first + i] += i * step_ms / count;
  }
}

}  // namespace

void SetPlayTimes(ActionLog& log, int64_t per_ms) {
  const int64_t step_ms = ClockStepMs(log, per_ms);
  if (step_ms == 0) return;
  log.has_play_time = true;
  struct Clock {
    int64_t latest_ms;
    uint32_t played_ms = 0;
  };
  std::vector<int64_t> times;
  for (PlayerLog& player : log.players) {
    times.clear();
    for (const LoggedAction& action : player.actions) times.push_back(action.time / per_ms);
    if (step_ms > 1) SpreadOverSteps(times, step_ms);
    absl::flat_hash_map<uint32_t, Clock> clocks;
    for (size_t i = 0; i < times.size(); ++i) {
      LoggedAction& action = player.actions[i];
      Clock& clock = clocks.try_emplace(action.session, Clock{times[i]}).first->second;
      // A device's clock may be set back.
      const int64_t gap_ms = std::max<int64_t>(times[i] - clock.latest_ms, 0);
      clock.latest_ms = times[i];
      clock.played_ms += gap_ms > kBreakMs ? kCountedOfBreakMs : gap_ms;
      action.play_time_ms = clock.played_ms;
    }
  }
}

void FillInSessions(ActionLog& log) {
  const auto unnamed = std::ranges::find(log.sessions, "");
  if (unnamed == log.sessions.end() || log.sessions.size() == 1) return;
  const auto none = static_cast<uint32_t>(unnamed - log.sessions.begin());
  for (PlayerLog& player : log.players) {
    for (size_t i = 1; i < player.actions.size(); ++i) {
      LoggedAction& action = player.actions[i];
      const LoggedAction& before = player.actions[i - 1];
      if (action.session == none &&
          (!log.has_dates || action.time - before.time <= kBreakMs * 1'000)) {
        action.session = before.session;
      }
    }
  }
}

}  // namespace playvane
