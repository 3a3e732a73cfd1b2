#include "tools/analyze/population/renames.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace playvane {
namespace {

// The start and the end of a log are the periods that hold this share of its actions.
constexpr double kEdgeShare = 0.1;
// A type is absent there if it has under this part of its usual share, as old builds linger.
constexpr double kAbsentPart = 0.2;
constexpr double kFewestExpected = 30;
// The least cosine between two types' counts by player.
constexpr double kLeastLikeness = 0.5;

using ByRank = std::array<double, RankedTypes::kInAMix>;

template <typename Periods>
std::vector<uint32_t> AbsentAtFirst(const Periods& periods, const RankedTypes& types) {
  double all = 0;
  for (const RankedTypes::Type& type : types.all()) all += type.actions;
  double actions = 0;
  ByRank counts{};
  for (const analysis::v1::Period& period : periods) {
    if (actions >= kEdgeShare * all) break;
    actions += period.actions();
    for (int rank = 0; rank < period.mix_size(); ++rank) counts[rank] += period.mix(rank).count();
  }
  std::vector<uint32_t> absent;
  for (uint32_t rank = 0; rank < std::min(types.all().size(), counts.size()); ++rank) {
    const double expected = actions * types.all()[rank].actions / all;
    if (expected >= kFewestExpected && counts[rank] < kAbsentPart * expected)
      absent.push_back(rank);
  }
  return absent;
}

}  // namespace

std::vector<Rename> LikelyRenames(const ActionLog& log, const RankedTypes& types,
                                  const analysis::v1::MixOverTime& mix) {
  if (!mix.dated()) return {};
  const std::vector<analysis::v1::Period> backwards(mix.periods().rbegin(), mix.periods().rend());
  const std::vector<uint32_t> gone = AbsentAtFirst(backwards, types);
  const std::vector<uint32_t> added = AbsentAtFirst(mix.periods(), types);
  if (gone.empty() || added.empty()) return {};

  std::array<ByRank, RankedTypes::kInAMix> products{};
  for (const PlayerLog& player : log.players) {
    ByRank counts{};
    for (const LoggedAction& action : player.actions) {
      if (const uint32_t rank = types.RankOf(action); rank < counts.size()) ++counts[rank];
    }
    for (size_t a = 0; a < counts.size(); ++a) {
      for (size_t b = 0; b < counts.size(); ++b) products[a][b] += counts[a] * counts[b];
    }
  }
  std::vector<Rename> renames;
  for (const uint32_t from : gone) {
    const auto likeness = [&](uint32_t to) {
      return to == from ? 0
                        : products[from][to] / std::sqrt(products[from][from] * products[to][to]);
    };
    const uint32_t to = std::ranges::max(added, {}, likeness);
    if (likeness(to) >= kLeastLikeness) renames.push_back({types.name(from), types.name(to)});
  }
  return renames;
}

}  // namespace playvane
