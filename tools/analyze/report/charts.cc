#include "tools/analyze/report/charts.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace playvane {
namespace {

// analysis.proto states it.
constexpr size_t kChartedTypes = 8;
constexpr size_t kChangedTypesCharted = 4;
// About this many. A shorter step would show mostly noise.
constexpr uint32_t kChartSteps = 30;
constexpr uint32_t kLeastChartStep = 8;

// The types that `changed` most and then the commonest of `actions`, as ranks in order.
std::vector<uint32_t> TypesToChart(const RankedTypes& types, std::span<const LoggedAction> actions,
                                   const analysis::v1::CountedChange& changed) {
  std::map<uint32_t, size_t> claims;
  for (const LoggedAction& action : actions) ++claims[types.RankOf(action)];
  const std::span moved(changed.types().data(),
                        std::min<size_t>(changed.types_size(), kChangedTypesCharted));
  std::vector<uint32_t> ranks;
  for (auto& [rank, claim] : claims) {
    ranks.push_back(rank);
    for (const analysis::v1::TypeCounts* type : moved)
      claim += type->type() == types.name(rank) ? actions.size() : 0;
  }
  std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t rank) { return claims[rank]; });
  ranks.resize(std::min(ranks.size(), kChartedTypes));
  std::ranges::sort(ranks);
  return ranks;
}

// Fills a chart as it is shown a player's actions.
class ChartRecorder {
 public:
  // It runs from the first of `edges` to the last, and no step crosses one.
  ChartRecorder(const RankedTypes& types, const PlayerLog& player,
                const std::vector<uint32_t>& edges, const analysis::v1::CountedChange& changed,
                analysis::v1::Chart& chart)
      : types_(&types), chart_(&chart) {
    const uint32_t length = edges.back() - edges.front();
    ranks_ = TypesToChart(types, std::span(player.actions).subspan(edges.front(), length), changed);
    for (const uint32_t rank : ranks_) chart.add_series()->set_type(types.name(rank));
    chart.set_first_index(edges.front());
    const uint32_t step = std::max(kLeastChartStep, length / kChartSteps);
    for (size_t part = 1; part < edges.size(); ++part) {
      const uint64_t actions = edges[part] - edges[part - 1];
      const uint64_t steps = (actions + step - 1) / step;
      for (uint64_t i = 0; i < steps; ++i)
        chart.add_actions(actions * (i + 1) / steps - actions * i / steps);
    }
    counts_.resize(ranks_.size());
  }

  uint32_t first_index() const { return chart_->first_index(); }
  bool full() const { return chart_->phases_size() == chart_->actions_size(); }

  // `model` has just been given the action.
  void Show(const LoggedAction& action, double evidence, const PlayerModel& model,
            const Edition& edition) {
    const auto drawn = std::ranges::find(ranks_, types_->RankOf(action));
    if (drawn != ranks_.end()) ++counts_[drawn - ranks_.begin()];
    evidence_ = std::max(evidence_, evidence);
    phase_ = std::max(phase_, model.phase(edition.rules()));
    if (++shown_ == chart_->actions(chart_->phases_size())) EndStep(model, edition);
  }

 private:
  void EndStep(const PlayerModel& model, const Edition& edition) {
    shown_ = 0;
    chart_->add_evidence(std::lround(10 * std::exchange(evidence_, 0)));
    chart_->add_phases(static_cast<uint32_t>(std::exchange(phase_, Phase::kLearning)));
    const std::vector<double> shares = model.Preferences(edition.rules()).shares;
    for (int i = 0; i < chart_->series_size(); ++i) {
      analysis::v1::ChartSeries& series = *chart_->mutable_series(i);
      series.add_actions(std::exchange(counts_[i], 0));
      const int slot = edition.Slot(types_->all()[ranks_[i]].symbol);
      if (slot != kNeutral) series.add_preferences(std::lround(100 * shares[slot]));
    }
  }

  const RankedTypes* types_;
  analysis::v1::Chart* chart_;
  std::vector<uint32_t> ranks_;
  // These are of the step that is going on.
  uint32_t shown_ = 0;
  std::vector<uint32_t> counts_;
  double evidence_ = 0;
  Phase phase_ = Phase::kLearning;
};

// Those that start latest come first.
std::vector<ChartRecorder> RecordersFor(const RankedTypes& types, const PlayerLog& player,
                                        const AlarmsByAction& alarms,
                                        analysis::v1::PlayerCharts& charts) {
  const auto actions = static_cast<uint32_t>(player.actions.size());
  // Adding to the map may move its values.
  for (const auto& [index, alarm] : alarms) (*charts.mutable_alarms())[index];
  std::vector<ChartRecorder> recorders;
  bool all_whole = true;
  for (const auto& [index, alarm] : alarms) {
    const analysis::v1::CountedChange& counted = alarm->counted();
    const std::vector<uint32_t> edges = {counted.before().first_index(), alarm->onset_index(),
                                         index + 1, index + 1 + counted.later().actions()};
    recorders.emplace_back(types, player, edges, counted, charts.mutable_alarms()->at(index));
    all_whole &= edges.back() - edges.front() == actions;
  }
  if (!all_whole) {
    recorders.emplace_back(types, player, std::vector<uint32_t>{0, actions},
                           analysis::v1::CountedChange(), *charts.mutable_whole());
  }
  std::ranges::sort(recorders, std::greater(), &ChartRecorder::first_index);
  return recorders;
}

}  // namespace

analysis::v1::PlayerCharts ChartPlayer(const LogModel& model, size_t index,
                                       const AlarmsByAction& alarms) {
  const PlayerLog& rows = model.log().players[index];
  const Edition& edition = model.edition();
  analysis::v1::PlayerCharts charts;
  charts.set_player_id(rows.id);
  charts.set_threshold(std::log(edition.rules().detector.alarm_odds));
  std::vector<ChartRecorder> waiting = RecordersFor(model.types(), rows, alarms, charts);
  std::vector<ChartRecorder> open;
  ScratchPlayer player = model.NewPlayer(index);
  uint32_t at = 0;
  model.ForEachEvent(index, [&](Id session, const Event& event) {
    player.Apply(session, event, edition);
    if (event.kind != Event::Kind::kAction) return;
    for (; !waiting.empty() && waiting.back().first_index() == at; waiting.pop_back())
      open.push_back(std::move(waiting.back()));
    const PlayerModel& now = player.player().model();
    // An alarm changes the odds, so its record has the evidence that raised it.
    const auto alarm = alarms.find(at);
    const double evidence =
        alarm != alarms.end() ? alarm->second->evidence() : now.evidence(edition.rules());
    for (ChartRecorder& recorder : open) recorder.Show(rows.actions[at], evidence, now, edition);
    std::erase_if(open, std::mem_fn(&ChartRecorder::full));
    ++at;
  });
  return charts;
}

}  // namespace playvane
