#include "client/logs/actions/clock_times.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

constexpr int64_t kClockMinute = 60'000'000;
constexpr int64_t kClockHour = 60 * kClockMinute;
constexpr int64_t kClockDay = 24 * kClockHour;
// One sitting is taken to last no longer.
constexpr int64_t kLongestSitting = 6 * kClockHour;

// The steps from one of a session's rows to the next that go one way.
struct ClockSteps {
  uint64_t count = 0;
  // The first that is too long to be rows that arrived a little out of turn.
  uint32_t long_step_line = 0;
};

}  // namespace

absl::Status CountMidnights(ActionLog& log) {
  struct Sitting {
    int64_t latest;
    int64_t least;
    int64_t most;
  };
  ClockSteps up;
  ClockSteps down;
  bool has_long_session = false;
  for (PlayerLog& player : log.players) {
    absl::flat_hash_map<uint32_t, Sitting> sittings;
    for (LoggedAction& action : player.actions) {
      int64_t& time = action.time;
      Sitting& sitting =
          sittings.try_emplace(action.session, Sitting{time, time, time}).first->second;
      const int64_t over_midnight =
          std::llround(static_cast<double>(sitting.latest - time) / kClockDay) * kClockDay;
      if (time < kClockDay && std::abs(time + over_midnight - sitting.latest) <= kLongestSitting) {
        time += over_midnight;
      }
      const int64_t step = time - sitting.latest;
      sitting = {time, std::min(sitting.least, time), std::max(sitting.most, time)};
      has_long_session = has_long_session || sitting.most - sitting.least > kLongestSitting;
      ClockSteps& steps = step > 0 ? up : down;
      steps.count += step != 0 ? 1 : 0;
      if (std::abs(step) > kClockMinute && steps.long_step_line == 0) {
        steps.long_step_line = action.line;
      }
    }
  }
  const ClockSteps& against = up.count < down.count ? up : down;
  const bool is_shuffled = 4 * against.count > up.count + down.count;
  if (against.long_step_line == 0 || (is_shuffled && !has_long_session)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      PlaceOfLine(log, against.long_step_line),
      ": the time has no date and is out of turn, so it may be of another day; add the dates, or "
      "keep the file's order with --column time="));
}

}  // namespace playvane
