#include "tools/analyze/population/mix_over_time.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/text/quoting.h"

namespace playvane {
namespace {

// Periods are as short as keeps most of the play within the first number. Outlying play may add
// more, up to the second, which analysis.proto states.
constexpr int64_t kUsualPeriods = 45;
constexpr int64_t kMostPeriods = 60;
// One in this many times, at each end, may be a stray one.
constexpr size_t kStrayTimes = 100;
constexpr size_t kSampledTimes = 20'000;
// Without dates, the periods end where fewer than one player in this many is left.
constexpr size_t kLongestPlayers = 10;

constexpr int64_t kMinuteMicros = 60'000'000;
constexpr int64_t kDayMicros = kMinuteMicros * 60 * 24;
// 5 January 1970, so that weeks start on Mondays.
constexpr int64_t kFirstMonday = 4 * kDayMicros;

struct CalendarUnit {
  int64_t micros;
  const char* name;
};
constexpr std::array<CalendarUnit, 9> kCalendarUnits = {{{kMinuteMicros, "minute"},
                                                         {kMinuteMicros * 10, "10 minutes"},
                                                         {kMinuteMicros * 60, "hour"},
                                                         {kDayMicros / 4, "6 hours"},
                                                         {kDayMicros, "day"},
                                                         {kDayMicros * 7, "week"},
                                                         {kDayMicros * 28, "4 weeks"},
                                                         {kDayMicros * 91, "13 weeks"},
                                                         {kDayMicros * 364, "52 weeks"}}};

// Equal periods, of microseconds if it is dated and otherwise of actions.
struct PeriodAxis {
  std::optional<size_t> PeriodOf(const PlayerLog& player, size_t index) const {
    const int64_t at = dated ? player.actions[index].time : static_cast<int64_t>(index);
    if (at < start || (at - start) / length >= count) return std::nullopt;
    return (at - start) / length;
  }

  std::string NameOf(int64_t period) const {
    const int64_t first = start + period * length;
    if (!dated)
      return length == 1 ? absl::StrCat(first) : absl::StrCat(first, "-", first + length - 1);
    return absl::FormatTime(length < kDayMicros ? "%Y-%m-%d %H:%M" : "%Y-%m-%d",
                            absl::FromUnixMicros(first), absl::UTCTimeZone());
  }

  bool dated = false;
  int64_t start = 0;
  int64_t length = 1;
  int64_t count = 0;
  std::string unit;
};

PeriodAxis AxisOfActions(const ActionLog& log) {
  std::vector<int64_t> lengths;
  lengths.reserve(log.players.size());
  for (const PlayerLog& player : log.players) lengths.push_back(std::ssize(player.actions));
  if (lengths.empty()) return {};
  std::ranges::sort(lengths);
  const int64_t reach = lengths[lengths.size() - 1 - lengths.size() / kLongestPlayers];
  for (int64_t scale = 1;; scale *= 10) {
    for (const int64_t length : {scale, 2 * scale, 5 * scale}) {
      if (length * kUsualPeriods < reach) continue;
      return {.length = length,
              .count = (reach + length - 1) / length,
              .unit = length == 1 ? "action" : Counted(length, "action")};
    }
  }
}

// The earliest, the latest and an even sample of the rest, in order.
std::vector<int64_t> SampleTimes(const ActionLog& log) {
  std::vector<int64_t> times;
  const size_t stride = log.rows / kSampledTimes + 1;
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;
  size_t seen = 0;
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) {
      if (action.time == LoggedAction::kNoTime) continue;
      first = std::min(first, action.time);
      last = std::max(last, action.time);
      if (seen++ % stride == 0) times.push_back(action.time);
    }
  }
  if (seen > 0) times.insert(times.end(), {first, last});
  std::ranges::sort(times);
  return times;
}

PeriodAxis AxisCovering(int64_t first, int64_t last, const CalendarUnit& unit) {
  const int64_t start = first - ((first - kFirstMonday) % unit.micros + unit.micros) % unit.micros;
  return {true, start, unit.micros, (last - start) / unit.micros + 1, unit.name};
}

// Nothing if the dates do not tell the play apart, as when it all arrived at once.
std::optional<PeriodAxis> AxisOfDates(const ActionLog& log) {
  const std::vector<int64_t> times = log.has_dates ? SampleTimes(log) : std::vector<int64_t>();
  if (times.empty()) return std::nullopt;
  const size_t strays = times.size() / kStrayTimes;
  const int64_t first = times[strays];
  const int64_t last = times[times.size() - 1 - strays];
  if (last - first < 2 * kMinuteMicros) return std::nullopt;
  for (const CalendarUnit& unit : kCalendarUnits) {
    const int64_t room = kMostPeriods - AxisCovering(first, last, unit).count;
    if (room < kMostPeriods - kUsualPeriods) continue;
    const int64_t margin = room / 2 * unit.micros;
    return AxisCovering(*std::ranges::lower_bound(times, first - margin),
                        *std::prev(std::ranges::upper_bound(times, last + margin)), unit);
  }
  return std::nullopt;
}

struct PeriodTally {
  const PlayerLog* latest = nullptr;
  uint32_t players = 0;
  uint32_t actions = 0;
  uint32_t confirmed = 0;
  std::array<uint32_t, RankedTypes::kInAMix> by_rank{};
};

analysis::v1::Period PeriodMessage(const PeriodTally& tally, const RankedTypes& types) {
  analysis::v1::Period period;
  period.set_players(tally.players);
  period.set_actions(tally.actions);
  period.set_confirmed(tally.confirmed);
  for (uint32_t rank = 0; rank < std::min(types.all().size(), RankedTypes::kInAMix); ++rank) {
    analysis::v1::Count& count = *period.add_mix();
    count.set_name(types.name(rank));
    count.set_count(tally.by_rank[rank]);
  }
  return period;
}

}  // namespace

analysis::v1::MixOverTime CountMixOverTime(const ActionLog& log, const RankedTypes& types,
                                           const Findings& alarms) {
  const std::optional<PeriodAxis> dates = AxisOfDates(log);
  const PeriodAxis axis = dates ? *dates : AxisOfActions(log);
  analysis::v1::MixOverTime mix;
  mix.set_dated(axis.dated);
  mix.set_period(axis.unit);
  std::vector<PeriodTally> tallies(axis.count);
  for (const PlayerLog& player : log.players) {
    for (size_t index = 0; index < player.actions.size(); ++index) {
      const std::optional<size_t> period = axis.PeriodOf(player, index);
      if (!period) {
        mix.set_left_out(mix.left_out() + 1);
        continue;
      }
      PeriodTally& tally = tallies[*period];
      tally.players += std::exchange(tally.latest, &player) != &player;
      ++tally.actions;
      const uint32_t rank = types.RankOf(player.actions[index]);
      if (rank < RankedTypes::kInAMix) ++tally.by_rank[rank];
    }
  }
  for (const analysis::v1::Finding& alarm : alarms) {
    const auto period = axis.PeriodOf(log.players[PlayerOf(log, alarm)], alarm.onset_index());
    if (period && alarm.outcome() == v1::OUTCOME_CONFIRMED) ++tallies[*period].confirmed;
  }
  for (int64_t index = 0; index < axis.count; ++index) {
    analysis::v1::Period& period = *mix.add_periods() = PeriodMessage(tallies[index], types);
    period.set_name(axis.NameOf(index));
  }
  return mix;
}

}  // namespace playvane
