#include "tools/analyze/population/styles.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <vector>

namespace playvane {
namespace {

constexpr int kTraitsOfAStyle = 2;
// In the square root of a share: 25% against 29%, or 1% against 2%.
constexpr double kLeastTrait = 0.04;

struct StyleTally {
  double RootShare(uint32_t rank) const { return std::sqrt(1.0 * by_rank[rank] / actions); }

  uint32_t players = 0;
  uint32_t actions = 0;
  std::vector<uint32_t> by_rank;
};

analysis::v1::StyleUse UseOf(const StyleTally& style, const StyleTally& everyone,
                             const RankedTypes& types) {
  analysis::v1::StyleUse use;
  use.set_players(style.players);
  use.set_actions(style.actions);
  std::vector<uint32_t> ranks(types.all().size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t r) { return style.by_rank[r]; });
  for (const uint32_t rank : ranks) {
    if (use.mix_size() == RankedTypes::kInAMix || style.by_rank[rank] == 0) break;
    analysis::v1::Count& count = *use.add_mix();
    count.set_name(types.name(rank));
    count.set_count(style.by_rank[rank]);
  }
  const auto excess = [&](uint32_t r) { return style.RootShare(r) - everyone.RootShare(r); };
  std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t r) { return std::abs(excess(r)); });
  for (const uint32_t rank : ranks) {
    if (std::abs(excess(rank)) < kLeastTrait) break;
    auto& traits = excess(rank) > 0 ? *use.mutable_more() : *use.mutable_less();
    if (traits.size() < kTraitsOfAStyle) *traits.Add() = types.name(rank);
  }
  return use;
}

}  // namespace

void CountStyles(const ActionLog& log, const RankedTypes& types, const Verdicts& verdicts,
                 analysis::v1::Analysis& analysis) {
  std::vector<uint32_t> since(log.players.size());
  for (const analysis::v1::Finding& alarm : verdicts.alarms) {
    if (alarm.outcome() == v1::OUTCOME_CONFIRMED) since[PlayerOf(log, alarm)] = alarm.onset_index();
  }
  std::map<uint8_t, StyleTally> styles;
  StyleTally everyone;
  for (size_t index = 0; index < log.players.size(); ++index) {
    if (!verdicts.styles[index]) continue;
    const auto actions = std::span(log.players[index].actions).subspan(since[index]);
    for (StyleTally* tally : {&styles[*verdicts.styles[index]], &everyone}) {
      ++tally->players;
      tally->actions += actions.size();
      tally->by_rank.resize(types.all().size());
      for (const LoggedAction& action : actions) ++tally->by_rank[types.RankOf(action)];
    }
  }
  for (const auto& [number, tally] : styles) {
    analysis::v1::StyleUse& use = *analysis.add_styles() = UseOf(tally, everyone, types);
    use.set_style(number);
  }
  std::stable_sort(analysis.mutable_styles()->begin(), analysis.mutable_styles()->end(),
                   [](const auto& a, const auto& b) { return a.players() > b.players(); });
}

}  // namespace playvane
