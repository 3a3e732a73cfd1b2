#include "tools/analyze/counted_change.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace playvane {
namespace {

// analysis.proto states these.
constexpr uint32_t kLeastOuterStretch = 100;
constexpr size_t kCountedTypes = 8;

// Where the three stretches begin, and where the last ends.
using StretchEdges = std::array<uint32_t, 4>;

// `limits` has zero, the player's count of actions and the onsets of their confirmed shifts.
StretchEdges EdgesAround(const analysis::v1::Finding& alarm, const std::set<uint32_t>& limits) {
  const uint32_t onset = alarm.onset_index();
  const uint32_t next = alarm.action_index() + 1;
  const uint32_t reach = std::max(kLeastOuterStretch, 2 * (next - onset));
  const uint32_t first = onset == 0 ? 0 : *std::prev(limits.lower_bound(onset));
  return {std::max(first, onset - std::min(onset, reach)), onset, next,
          std::min(*limits.lower_bound(next), next + reach)};
}

analysis::v1::CountedChange CountBetween(const StretchEdges& edges, const PlayerLog& player,
                                         const RankedTypes& types) {
  analysis::v1::CountedChange change;
  const std::array stretches = {change.mutable_before(), change.mutable_during(),
                                change.mutable_later()};
  std::map<uint32_t, std::array<uint32_t, 3>> counts;
  for (size_t part = 0; part < stretches.size(); ++part) {
    stretches[part]->set_first_index(edges[part]);
    stretches[part]->set_actions(edges[part + 1] - edges[part]);
    for (uint32_t at = edges[part]; at < edges[part + 1]; ++at)
      ++counts[types.RankOf(player.actions[at])][part];
  }
  // The change of share, times both stretches' lengths so that it is exact.
  std::vector<std::pair<uint32_t, int64_t>> rises;
  rises.reserve(counts.size());
  for (const auto& [rank, count] : counts) {
    rises.emplace_back(rank, int64_t{count[1]} * change.before().actions() -
                                 int64_t{count[0]} * change.during().actions());
  }
  std::ranges::stable_sort(rises, std::greater(),
                           [](const auto& rise) { return std::abs(rise.second); });
  // The largest rise and the largest fall are both kept, though many small ones may balance one.
  const auto opposite = std::ranges::find_if(
      rises, [&](const auto& rise) { return (rise.second > 0) != (rises[0].second > 0); });
  if (opposite != rises.end() && opposite - rises.begin() >= std::ptrdiff_t{kCountedTypes})
    rises[kCountedTypes - 1] = *opposite;
  rises.resize(std::min(rises.size(), kCountedTypes));
  for (const auto& [rank, rise] : rises) {
    analysis::v1::TypeCounts& type = *change.add_types();
    type.set_type(types.name(rank));
    type.set_before(counts[rank][0]);
    type.set_during(counts[rank][1]);
    type.set_later(counts[rank][2]);
    if (rise > 0 && change.rose().empty()) change.set_rose(type.type());
    if (rise < 0 && change.fell().empty()) change.set_fell(type.type());
  }
  return change;
}

}  // namespace

void CountChanges(const ActionLog& log, const RankedTypes& types, Findings& alarms) {
  for (int first = 0, end = 0; first < alarms.size(); first = end) {
    const PlayerLog& player = log.players[PlayerOf(log, alarms[first])];
    std::set<uint32_t> limits = {0, static_cast<uint32_t>(player.actions.size())};
    for (; end < alarms.size() && alarms[end].player_id() == player.id; ++end) {
      if (alarms[end].outcome() == v1::OUTCOME_CONFIRMED) limits.insert(alarms[end].onset_index());
    }
    for (int at = first; at < end; ++at)
      *alarms[at].mutable_counted() = CountBetween(EdgesAround(alarms[at], limits), player, types);
  }
}

}  // namespace playvane
