// The filter's update. style_estimate.cc and style_change.cc read the result.
#include "server/model/preferences/style_filter.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "server/model/preferences/style_prior.h"

namespace playvane {
namespace {

// A span begins once in so many choices.
constexpr uint32_t kSpanPeriod = 2;
// The choices that the slow average of the lifts remembers.
constexpr float kSettingChoices = 300;

// The chance that is kept for a favourite that nothing speaks for.
constexpr float kOutsideChance = 0.01F;
// A type that is added begins as if it had had this share of so many choices.
constexpr float kAddedTypeShare = 0.1F;
constexpr float kAddedTypeChoices = 20;
// However rare a clear favourite is in a game, this share of shifts is taken to lead to one.
constexpr float kLeastFavoredShifts = 0.6F;

// No span or style is ever ruled out, which also keeps clear of denormal numbers.
constexpr float kBeliefFloor = 1e-12F;

}  // namespace

// The options of one choice.
struct StyleFilter::Offered {
  TypeSet types = 0;
  std::array<float, kMaxTypes> lifts;  // By slot.
};

// What the spans and styles make of one choice.
struct StyleFilter::Verdict {
  // Takes in one style, whose probability is `belief`, and updates that. `there` is the weight of
  // what is on offer, and `all` that of every type.
  void Add(Floats8& belief, Floats8 idleness, Floats8 chosen_weight, Floats8 there, Floats8 all) {
    const Floats8 unit = 1 / (there * all);
    const Floats8 missed = (all - there) * there * unit;
    const Floats8 idle = belief * idleness;
    const Floats8 wanting = belief - idle;
    Floats8 as_fresh;
    if (chosen == kNeutral) {
      const Floats8 lost = wanting * missed;
      as_fresh = idle + lost * restless;
      idled += idle;
      slope += lost;
      exposure += lost * restless * there * unit;
    } else {
      const Floats8 taken = wanting * chosen_weight * all * unit;
      const Floats8 lost = taken * missed;
      as_fresh = taken - lost * restless;
      slope = slope - lost;
      exposure += (as_fresh * all - lost * restless * there) * unit;
    }
    prior += belief;
    fresh += as_fresh;
    posterior += belief = as_fresh * deliberate + belief * otherwise;
  }

  int chosen;
  float restless;
  // The chance that the action was a fresh choice, and its probability from being anything else.
  float deliberate;
  float otherwise;

  // Sums over styles, each weighted by its probability.
  Floats8 prior = 0;
  Floats8 posterior = 0;
  Floats8 fresh = 0;     // The action's probability as a fresh choice.
  Floats8 idled = 0;     // The part of that in which no type was wanted.
  Floats8 slope = 0;     // How `fresh` rises with `restless`.
  Floats8 exposure = 0;  // How it falls with the weight of a type that was passed over.
};

void StyleFilter::SetRules(const Rules& rules, TypeSet reused) {
  const Profile& profile = *rules.profile;
  const bool blank = options_.empty();
  if (std::cmp_greater(slots(), rules.slots)) active_ &= rules.active;
  options_.resize(rules.slots + 1);
  // A dropped type's actions are neutral from now on.
  for (const int type : Each(active_ & ~rules.active)) {
    Option& dropped = options_[IndexOf(type)];
    options_[0].uses = Min(options_[0].uses + dropped.uses, options_[0].exposure);
    options_[0].before += std::exchange(dropped.before, 0);
    options_[0].usual += std::exchange(dropped.usual, 0);
  }
  const Floats8 spans = Spans();
  for (const int type : Each(reused)) options_[IndexOf(type)] = Option();
  ever_taken_ &= ~reused;
  if (reused != 0) habit_.EndRun();
  const TypeSet added = rules.active & (~active_ | reused);
  const bool retyped = std::exchange(active_, rules.active) != rules.active || reused != 0;

  // Another profile's styles are other styles.
  if (profile_version_ != profile.version || styles_.size() != profile.styles.size()) {
    const Floats8 styled = std::accumulate(styles_.begin(), styles_.end(), Floats8());
    styles_.clear();
    for (const Profile::Style& style : profile.styles)
      styles_.push_back(styled * style.share / (1 - profile.plain.share));
    profile_version_ = profile.version;
    habit_.Loosen();
  }
  if (blank) {
    BeginSpan(rules, by_age_[0], 1, profile.plain.share);
    return AdoptTaste(rules);
  }
  // A new type may be what the player wanted all along, though they seemed content.
  // But it is taken to be a minor part of their taste so far, so that turning to it is a shift.
  const Floats8 presumed = Min(ages_, kAddedTypeChoices);
  for (const int type : Each(added)) {
    Option& option = options_[IndexOf(type)];
    option.favored = spans * kOutsideChance;
    option.uses += presumed * kAddedTypeShare;
    option.exposure += presumed;
  }
  if (retyped) ScaleSpans(1 / Spans().Sum());
  if (added != 0) {
    PerOption<Floats8> tastes;
    Tastes(rules, tastes);
    float kept = 1;
    for (const int type : Each(added)) kept -= tastes[IndexOf(type)].Sum();
    ForEachOption([&](int type, int index) {
      Option& option = options_[index];
      option.usual = Has(added, type) ? tastes[index].Sum() : option.usual * kept;
      option.before = Has(added, type) ? option.usual : option.before * kept;
    });
  }
  constexpr int kMostHalvings = 64;
  for (int times = 0; times < kMostHalvings && !suspected_ && Alarming(rules); ++times) {
    ScaleSpans(1 - Recent() * 0.5F);
    ScaleSpans(1 / Spans().Sum());
  }
}

void StyleFilter::Presume(const Rules& rules, std::span<const float> shares, float choices) {
  const float top = std::ranges::max(shares);
  Floats8 first = 0;
  first.Set(by_age_[0], choices);
  for (const int type : Each(active_)) {
    Option& option = options_[IndexOf(type)];
    option.uses = first * shares[type];
    option.exposure = first;
    if (shares[type] < top) option.favored *= kOutsideChance;
    if (shares[type] == top || shares[type] * choices >= 0.5F) ever_taken_ |= Only(type);
  }
  ScaleSpans(1 / Spans().Sum());
  AdoptTaste(rules);
}

Floats8 StyleFilter::Spans() const {
  Floats8 spans = std::accumulate(styles_.begin(), styles_.end(), Floats8());
  for (const int type : Each(active_)) spans += options_[IndexOf(type)].favored;
  return spans;
}

void StyleFilter::ScaleSpans(Floats8 factors) {
  for (Floats8& style : styles_) style = style * factors + kBeliefFloor;
  for (const int type : Each(active_)) {
    Floats8& favored = options_[IndexOf(type)].favored;
    favored = favored * factors + kBeliefFloor;
  }
}

void StyleFilter::BeginSpan(const Rules& rules, int lane, float chance, float favored_share) {
  const Profile& profile = *rules.profile;
  const float styled = chance * (1 - favored_share) / (1 - profile.plain.share);
  for (size_t style = 0; style < styles_.size(); ++style)
    styles_[style].Set(lane, styled * profile.styles[style].share);
  for (Option& option : options_) {
    option.uses.Set(lane, 0);
    option.exposure.Set(lane, 0);
    option.before.Set(lane, option.usual);
  }
  const float favored = chance * favored_share / static_cast<float>(std::popcount(active_));
  for (const int type : Each(active_)) options_[IndexOf(type)].favored.Set(lane, favored);
  ages_.Set(lane, 0);
  wander_before_.Set(lane, wander_);
}

int StyleFilter::MergeSpans() {
  const Floats8 spans = Spans();
  size_t best = 0;
  float least = 1;
  for (size_t at = 0; at + 1 < by_age_.size(); ++at) {
    const int older = by_age_[at];
    const int newer = by_age_[at + 1];
    const float apart = (ages_[older] - ages_[newer]) / (ages_[older] + ages_[newer] + 1);
    const float loss = std::min(spans[older], spans[newer]) * apart * apart;
    if (loss < least) std::tie(least, best) = std::pair(loss, at);
  }
  const size_t gone = spans[by_age_[best]] >= spans[by_age_[best + 1]] ? best + 1 : best;
  const int freed = by_age_[gone];
  const int kept = by_age_[2 * best + 1 - gone];
  const auto merge = [&](Floats8& chances) { chances.Set(kept, chances[kept] + chances[freed]); };
  std::ranges::for_each(styles_, merge);
  for (const int type : Each(active_)) merge(options_[IndexOf(type)].favored);
  std::rotate(by_age_.begin() + gone, by_age_.begin() + gone + 1, by_age_.end());
  return freed;
}

void StyleFilter::Survey(const Rules& rules, const Choice& choice, Offered& offered) {
  const Profile& profile = *rules.profile;
  offered.types = choice.Among(active_);
  static const Profile::Lifts kNone;
  const auto located = profile.at_location.find(choice.location);
  const Profile::Lifts& here = located != profile.at_location.end() ? located->second : kNone;
  const Profile::Lifts& after = habit_.LiftsIn(profile);

  for (const int type : Each(offered.types)) {
    // What the location usually offers says nothing about a distraction.
    const bool placed = Has(choice.offer.placed, type);
    const float lift = placed ? 1 : LiftOf(here, type) * LiftOf(after, type);
    Option& option = options_[IndexOf(type)];
    option.lift += (lift - option.lift) / kSettingChoices;
    offered.lifts[type] = placed ? profile.curiosity : lift;
  }
  if (choice.offer.pulls.even()) return;
  for (const int type : Each(offered.types & ~choice.offer.placed))
    offered.lifts[type] *= choice.offer.pulls.of(type);
}

void StyleFilter::CountRecent(const Rules& rules, TypeSet offered, int chosen) {
  float all = 0;
  float there = kBeliefFloor;
  for (const int type : Each(active_)) {
    all += options_[IndexOf(type)].usual;
    there += Has(offered, type) ? options_[IndexOf(type)].usual : 0;
  }
  // What was little to choose from does not show that its options are weak.
  const float exposure = std::min(all / there, static_cast<float>(std::popcount(active_)));
  const float memory = rules.profile->recent_memory;
  for (const int type : Each(active_)) {
    Option& option = options_[IndexOf(type)];
    option.recent_uses = option.recent_uses * memory + (type == chosen ? 1 : kBeliefFloor);
    option.recent_exposure =
        option.recent_exposure * memory + (Has(offered, type) ? exposure : kBeliefFloor);
  }
}

void StyleFilter::Weigh(const Rules& rules, const Offered& offered, Verdict& verdict) {
  const Profile& profile = *rules.profile;
  const auto types = static_cast<float>(std::popcount(active_));
  const int chosen = IndexOf(verdict.chosen);
  PerOption<Floats8> weights;
  Floats8 there;
  Floats8 absent;
  const auto weigh_options = [&](const Profile::Style& style) {
    const auto weight = [&](int type) {
      const Option& option = options_[IndexOf(type)];
      return PriorOf(style, type, types).Mean(option.uses, option.exposure);
    };
    weights[0] = weight(kNeutral);
    there = kBeliefFloor;
    absent = 0;
    for (const int type : Each(offered.types))
      there += weights[type + 1] = weight(type) * offered.lifts[type];
    for (const int type : Each(active_ & ~offered.types))
      absent += weights[type + 1] = weight(type);
  };
  for (size_t style = 0; style < styles_.size(); ++style) {
    weigh_options(profile.styles[style]);
    verdict.Add(styles_[style], weights[0], weights[chosen], there, there + absent);
  }
  // The styles that have a favourite each differ from the plain one in a single weight.
  weigh_options(profile.plain);
  const GammaPrior favorite = FavoritePrior(profile);
  for (const int type : Each(offered.types)) {
    Option& option = options_[type + 1];
    const Floats8 weight = favorite.Mean(option.uses, option.exposure) * offered.lifts[type];
    const Floats8 with = Max(there - weights[type + 1], kBeliefFloor) + weight;
    verdict.Add(option.favored, weights[0], type == verdict.chosen ? weight : weights[chosen], with,
                with + absent);
  }
  for (const int type : Each(active_ & ~offered.types)) {
    Option& option = options_[type + 1];
    const Floats8 weight = favorite.Mean(option.uses, option.exposure);
    verdict.Add(option.favored, weights[0], weights[chosen], there,
                there + Max(absent - weights[type + 1], 0) + weight);
  }
}

PV_WIDE_LANES float StyleFilter::Observe(const Rules& rules, const Choice& choice) {
  const Profile& profile = *rules.profile;
  if (choices_ % kSpanPeriod == 0 && choices_ > 0) {
    const float chance = kSpanPeriod * profile.shift_chance;
    BeginSpan(rules, MergeSpans(), chance / (1 - chance),
              std::max(profile.plain.share, kLeastFavoredShifts));
  }
  Offered offered;
  Survey(rules, choice, offered);
  const int chosen = Has(active_, choice.type) ? choice.type : kNeutral;
  const Floats8 repeat_chances = habit_.Chances(profile, offered.types);
  const float repeat = habit_.Expected(repeat_chances);
  // The action may also be a repeat or a slip, neither of which shows a taste.
  const float slip = profile.slip_chance / static_cast<float>(std::popcount(offered.types) + 1);
  Verdict verdict{.chosen = chosen,
                  // With no type on offer, nobody can make do.
                  .restless = offered.types != 0 ? restlessness_.Expected(profile) : 1,
                  .deliberate = (1 - repeat) * (1 - profile.slip_chance),
                  .otherwise = (habit_.Continues(chosen) ? repeat : 0) + (1 - repeat) * slip};
  Weigh(rules, offered, verdict);
  const float prior = verdict.prior.Sum();
  const float posterior = verdict.posterior.Sum();
  ScaleSpans(1 / posterior);

  const Floats8 unit = verdict.deliberate / Max(verdict.posterior, kBeliefFloor * kBeliefFloor);
  const Floats8 exposure = verdict.exposure * unit;
  ForEachOption([&](int type, int index) {
    Option& option = options_[index];
    option.uses = option.uses * profile.memory + kBeliefFloor;
    option.exposure = option.exposure * profile.memory +
                      exposure * (Has(offered.types, type) ? offered.lifts[type] : 0) +
                      kBeliefFloor;
  });
  options_[0].exposure += verdict.fresh * unit;
  options_[IndexOf(chosen)].uses += (chosen == kNeutral ? verdict.idled : verdict.fresh) * unit;
  if (offered.types != 0)
    restlessness_.Observe(verdict.restless, posterior, verdict.slope.Sum() * verdict.deliberate);
  habit_.Observe(chosen, repeat_chances, verdict.fresh.Sum() / prior + slip);
  if (chosen != kNeutral) CountRecent(rules, offered.types, chosen);
  (neutral_ <<= 1)[0] = chosen == kNeutral;
  ever_taken_ |= Only(chosen);
  lately_offered_ |= offered.types;
  ages_ += 1;
  ++since_settled_;
  if (++choices_ % kUsualPeriod == 0) FollowTaste(rules);
  return posterior / prior;
}

void StyleFilter::Transfer(Archive& archive) {
  archive(options_, styles_, ages_, active_, ever_taken_, lately_offered_, habit_, restlessness_,
          wander_, wander_before_, choices_, since_settled_, profile_version_, suspected_);
  archive.Raw(by_age_.data(), by_age_.size());
  archive.Raw(&neutral_, sizeof neutral_);
  archive.Require(!options_.empty() && slots() <= kMaxTypes && std::bit_width(active_) <= slots() &&
                  std::ranges::max(by_age_) < Floats8::kCount);
}

}  // namespace playvane
