#include "tools/lab/adapt/wabbit_features.h"

#include <algorithm>
#include <cmath>

namespace playvane::lab::adapt {
namespace {

// Where each family's indexes begin.
constexpr size_t kRivalFeatures = 1;
constexpr size_t kTypeFeatures = 10;
constexpr size_t kHistoryFeatures = 100;
constexpr size_t kTypePairFeatures = 200;
constexpr size_t kItemFeatures = 500;

constexpr double kItemDecay = 0.99;

}  // namespace

WabbitFeatures::WabbitFeatures(const World& world) : world_(world), items_(world.items.size()) {
  rates_.fill(TypeHistory().rate());
}

void WabbitFeatures::Observe(const Shown& shown, const Taking& taking) {
  ByType offered{};
  for (ItemHistory& item : items_) {
    item.recent_takes *= kItemDecay;
    item.recent_offers *= kItemDecay;
  }
  for (const size_t item : shown) {
    for (const auto& [type, weight] : world_.items[item])
      offered[type] = std::max(offered[type], weight);
    ++items_[item].offers;
    ++items_[item].recent_offers;
  }
  last_type_ = taking.type;
  if (taking.type != kNeutral) {
    ++items_[taking.item].takes;
    ++items_[taking.item].recent_takes;
  }
  for (int type = 0; type < static_cast<int>(world_.types); ++type) {
    for (size_t at = 0; at < kDecays.size(); ++at) {
      TypeHistory& history = types_[type][at];
      history = {history.takes * kDecays[at] + (type == taking.type ? 1 : 0),
                 history.offers * kDecays[at] + offered[type],
                 history.moves * kDecays[at] + (taking.type == kNeutral ? offered[type] : 0)};
    }
    rates_[type] = (types_[type][1].rate() + types_[type][2].rate()) / 2;
  }
}

double WabbitFeatures::RateOf(size_t item) const {
  double rate = 0;
  for (const auto& [type, weight] : world_.items[item]) rate += weight * rates_[type];
  return rate;
}

template <typename Add>
void WabbitFeatures::AddOfType(int type, Add add) const {
  size_t index = kTypeFeatures;
  for (size_t at = 0; at < kDecays.size(); ++at) {
    const TypeHistory& history = types_[type][at];
    add(index++, history.takes * (1 - kDecays[at]));
    add(index++, history.offers * (1 - kDecays[at]));
    add(index++, history.moves / (history.offers + 1));
    add(index++, 1 / std::sqrt(history.offers + 1));
    add(index++, history.rate());
    add(index++, std::log(history.rate() / TypeHistory().rate()));
    add(index++, history.rate() * rates_[type]);
  }
  add(index++, type == last_type_ ? 1 : 0);
  add(index + type, 1);
  for (size_t other = 0; other < world_.types; ++other)
    add(kTypePairFeatures + type * kMostTypes + other, rates_[other] - TypeHistory().rate());
}

template <typename Add>
void WabbitFeatures::AddOfItem(size_t item, Add add) const {
  const double rate = RateOf(item);
  const auto add_with_rate = [&](size_t index, double value) {
    add(index, value);
    add(index + 1, value * rate);
  };
  add_with_rate(kItemFeatures + 2 * item, 1);
  add_with_rate(kHistoryFeatures, world_.items[item][0].weight);
  const ItemHistory& history = items_[item];
  if (history.offers == 0) return;
  add_with_rate(kHistoryFeatures + 2, history.recent_takes / (history.recent_takes + 3));
  add_with_rate(kHistoryFeatures + 4, history.recent_offers / (history.recent_offers + 3));
  add_with_rate(kHistoryFeatures + 6, history.recent_takes / (history.recent_offers + 2));
  add_with_rate(kHistoryFeatures + 8 + 2 * static_cast<size_t>(std::min(history.takes, 5)), 1);
}

std::vector<Feature> WabbitFeatures::Of(const Shown& shown, size_t place) const {
  std::vector<Feature> features;
  const auto add = [&](size_t index, double value) {
    const auto known = std::ranges::find(features, index, &Feature::index);
    (known != features.end() ? *known : features.emplace_back(Feature{index})).value += value;
  };
  for (const Part& part : world_.items[shown[place]])
    AddOfType(part.type, [&](size_t index, double value) { add(index, part.weight * value); });
  AddOfItem(shown[place], add);
  for (const size_t rival : shown) add(kRivalFeatures, rival != shown[place] ? RateOf(rival) : 0);
  return features;
}

std::vector<double> WabbitFeatures::Scores(const std::vector<double>& weights) const {
  ByType by_type{};
  for (int type = 0; type < static_cast<int>(world_.types); ++type)
    AddOfType(type, [&](size_t index, double value) { by_type[type] += weights[index] * value; });
  std::vector<double> scores(items_.size());
  for (size_t item = 0; item < scores.size(); ++item) {
    double score = 0;
    for (const auto& [type, weight] : world_.items[item]) score += weight * by_type[type];
    AddOfItem(item, [&](size_t index, double value) { score += weights[index] * value; });
    scores[item] = score;
  }
  return scores;
}

}  // namespace playvane::lab::adapt
