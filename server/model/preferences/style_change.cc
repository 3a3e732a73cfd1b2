// What the style filter's state says about a change of taste.
#include <algorithm>
#include <cmath>
#include <utility>

#include "server/model/preferences/style_filter.h"

namespace playvane {
namespace {

// A change is evidence of a shift for this many choices.
constexpr float kRecentChoices = 100;
// A change of this total variation counts in full, and a smaller one in proportion.
constexpr float kFullChange = 0.25F;
// Anyone's taste seems to wander this far from its average. For a player whose taste wanders
// further, a change counts only beyond so many times the excess.
constexpr float kOrdinaryWander = 0.09F;
constexpr float kWanderFactor = 3;
// One real shift must not pass for wandering, so the average rises towards no more than this above.
constexpr float kWanderStep = 0.25F;
// Until then a taste is still being learned.
constexpr uint32_t kUnsettledChoices = 16;
// The odds of a recent shift as a recovery begins, at least, and what is then kept of the counts of
// recent actions.
constexpr float kSuspectedOdds = 20;
constexpr float kSuspectedMemory = 0.25F;

}  // namespace

Floats8 StyleFilter::Recent() const {
  const float oldest = std::min(static_cast<float>(since_settled_), kRecentChoices + 1);
  return Min(Max(oldest - ages_, 0), 1);
}

void StyleFilter::MeanTaste(const Rules& rules, PerOption<Floats8>& taste) const {
  Tastes(rules, taste);
  ForEachOption([&](int /*type*/, int index) { taste[index] = taste[index].Sum(); });
}

template <typename Value>
Floats8 StyleFilter::Distance(const PerOption<Floats8>& tastes, Value Option::*from,
                              TypeSet types) const {
  Floats8 all = tastes[0];
  for (const int type : Each(active_)) all += tastes[IndexOf(type)];
  Floats8 now = 1e-30F;
  Floats8 then = 1e-30F;
  for (const int type : Each(types)) {
    now += tastes[IndexOf(type)];
    then += options_[IndexOf(type)].*from;
  }
  const Floats8 scale = now / then;
  Floats8 gained = 0;
  for (const int type : Each(types))
    gained += Max(tastes[IndexOf(type)] - options_[IndexOf(type)].*from * scale, 0);
  const Floats8 idler = tastes[0] - all * options_[0].*from;
  return Max(gained * all / now, Max(idler, 0 - idler));
}

void StyleFilter::FollowTaste(const Rules& rules) {
  const auto rate = [](uint32_t choices) {
    return kUsualPeriod / std::min(static_cast<float>(choices), kUsualChoices);
  };
  PerOption<Floats8> taste;
  MeanTaste(rules, taste);
  if (choices_ > kUnsettledChoices) {
    // Beliefs about types that are not on offer swing for want of evidence.
    const TypeSet seen = active_ & std::exchange(lately_offered_, 0);
    const float away = Distance(taste, &Option::usual, seen)[0];
    wander_ += rate(choices_ - kUnsettledChoices) * std::min(away - wander_, kWanderStep);
  }
  if (suspected_) return;
  ForEachOption([&](int /*type*/, int index) {
    options_[index].usual += rate(choices_) * (taste[index][0] - options_[index].usual);
  });
}

void StyleFilter::AdoptTaste(const Rules& rules) {
  PerOption<Floats8> taste;
  MeanTaste(rules, taste);
  ForEachOption([&](int /*type*/, int index) { options_[index].usual = taste[index][0]; });
}

PV_WIDE_LANES float StyleFilter::Odds(const Rules& rules) const {
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  const Floats8 spans = Spans();
  const Floats8 usual = Max(wander_before_ - kOrdinaryWander, 0) * kWanderFactor;
  const Floats8 size = Max(Distance(tastes, &Option::before, active_) - spans * usual, 0);
  return OddsOfChance((Min(size / kFullChange, spans) * Recent()).Sum());
}

PV_WIDE_LANES bool StyleFilter::Alarming(const Rules& rules) const {
  const float threshold = rules.detector.alarm_odds;
  return OddsOfChance((Spans() * Recent()).Sum()) >= threshold && Odds(rules) >= threshold;
}

float StyleFilter::NeutralShare(uint32_t from, uint32_t to) const {
  to = std::min({to, choices_, kNeutralMemory});
  if (from >= to) return 0;
  return static_cast<float>((neutral_ >> from).count() - (neutral_ >> to).count()) /
         static_cast<float>(to - from);
}

ShiftEvidence StyleFilter::Evidence(const Rules& rules) const {
  const Floats8 recent = Spans() * Recent() + 1e-30F;
  const auto age = static_cast<uint32_t>(std::lround((recent * ages_).Sum() / recent.Sum()));
  PerOption<Floats8> tastes;
  Tastes(rules, tastes);
  ShiftEvidence evidence{.log_odds = std::log(Odds(rules)),
                         .threshold = std::log(rules.detector.alarm_odds),
                         .age = age,
                         .after = TypeShares(tastes, recent),
                         .neutral_before = NeutralShare(age),
                         .neutral_after = NeutralShare(0, age)};
  ForEachOption([&](int /*type*/, int index) { tastes[index] = options_[index].before; });
  evidence.before = TypeShares(tastes, recent);
  return evidence;
}

void StyleFilter::Suspect() {
  since_settled_ = std::max(since_settled_, static_cast<uint32_t>(ages_[by_age_.back()]) + 1);
  const Floats8 recent = Recent();
  const Floats8 spans = Spans() * recent;
  const float rest = (Spans() * (1 - recent)).Sum();
  ForEachOption([&](int /*type*/, int index) {
    Option& option = options_[index];
    option.usual = (option.before * spans).Sum() / spans.Sum();
    option.recent_uses *= kSuspectedMemory;
    option.recent_exposure *= kSuspectedMemory;
  });
  ScaleSpans(1 - recent + recent * std::max(kSuspectedOdds * rest / spans.Sum(), 1.0F));
  ScaleSpans(1 / Spans().Sum());
  restlessness_.Loosen();
  suspected_ = true;
}

float StyleFilter::Change(const Rules& rules) const {
  PerOption<Floats8> taste;
  MeanTaste(rules, taste);
  return Distance(taste, &Option::usual, active_)[0];
}

void StyleFilter::Settle(const Rules& rules) {
  AdoptTaste(rules);
  since_settled_ = 0;
  suspected_ = false;
}

}  // namespace playvane
