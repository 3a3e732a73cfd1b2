// The filter's update. style_estimate.cc reads the result.
#include "server/model/preferences/style_filter.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "server/model/preferences/style_prior.h"

namespace playvane {
namespace {

// A span begins, and the usual taste is updated, once in so many choices.
constexpr uint32_t kSpanPeriod = 2;
constexpr uint32_t kUsualPeriod = 8;
// The choices that the slow averages remember: of the taste, and of the lifts.
constexpr float kUsualChoices = 100;
constexpr float kSettingChoices = 300;
// A factor on the chance of a shift while the favourite is not on offer. What a player does without
// it says little about whether they still have it.
constexpr float kMissedFactor = 0.01F;
// The chance that is kept for a favourite that nothing speaks for.
constexpr float kOutsideChance = 0.01F;
// No span or style is ever ruled out, which also keeps clear of denormal numbers.
constexpr float kBeliefFloor = 1e-12F;

}  // namespace

// The options of one choice.
struct StyleFilter::Offered {
  struct One {
    int type;
    float lift;
  };
  std::span<const One> all() const { return {list.data(), count}; }

  TypeSet types = 0;
  PerOption<One> list;
  size_t count = 0;
};

void StyleFilter::SetRules(const Rules& rules, TypeSet reused) {
  const Profile& profile = *rules.profile;
  const bool blank = options_.empty();
  if (std::cmp_greater(slots(), rules.slots)) active_ &= rules.active;
  options_.resize(rules.slots + 1);
  // A dropped type's actions are neutral from now on.
  for (const int type : Each(active_ & ~rules.active)) {
    Option& dropped = options_[IndexOf(type)];
    options_[0].uses += dropped.uses;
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
    BeginSpan(rules, by_age_[0], 1);
    return FollowTaste(rules, 1);
  }
  // A new type may be what the player wanted all along, though they seemed content.
  for (const int type : Each(added)) options_[IndexOf(type)].favored = spans * kOutsideChance;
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
  Floats8 first;
  first.Set(by_age_[0], choices);
  for (const int type : Each(active_)) {
    Option& option = options_[IndexOf(type)];
    option.uses = first * shares[type];
    option.exposure = first;
    if (shares[type] < top) option.favored *= kOutsideChance;
    if (shares[type] == top || shares[type] * choices >= 0.5F) ever_taken_ |= Only(type);
  }
  ScaleSpans(1 / Spans().Sum());
  FollowTaste(rules, 1);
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

void StyleFilter::BeginSpan(const Rules& rules, int lane, float chance) {
  const Profile& profile = *rules.profile;
  for (size_t style = 0; style < styles_.size(); ++style)
    styles_[style].Set(lane, chance * profile.styles[style].share);
  for (Option& option : options_) {
    option.uses.Set(lane, 0);
    option.exposure.Set(lane, 0);
    option.before.Set(lane, option.usual);
  }
  const float favored = chance * profile.plain.share / static_cast<float>(std::popcount(active_));
  for (const int type : Each(active_)) options_[IndexOf(type)].favored.Set(lane, favored);
  ages_.Set(lane, 0);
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
  // An attempt at something that was not on offer shows intent, so it counts as a choice.
  offered.types =
      active_ & (choice.offer.known ? choice.offer.types | Only(choice.type) : ~TypeSet{0});
  static const Profile::Lifts kNone;
  const auto located = profile.at_location.find(choice.location);
  const Profile::Lifts& here = located != profile.at_location.end() ? located->second : kNone;
  const Profile::Lifts& after = habit_.LiftsIn(profile);

  offered.list[offered.count++] = {kNeutral, 1};
  for (const int type : Each(offered.types)) {
    Option& option = options_[IndexOf(type)];
    const bool usual = !Has(choice.offer.placed, type);

    // What the location usually offers says nothing about a distraction.
    const float lift = usual ? LiftOf(here, type) * LiftOf(after, type) : 1;
    option.lift += (lift - option.lift) / kSettingChoices;
    offered.list[offered.count++] = {type, lift};
  }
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

float StyleFilter::Observe(const Rules& rules, const Choice& choice) {
  const Profile& profile = *rules.profile;
  if (choices_ % kSpanPeriod == 0 && choices_ > 0) {
    const int favorite = UsualFavorite();
    const bool missed =
        choice.offer.known && favorite != kNeutral && !Has(choice.offer.types, favorite);

    const float chance = kSpanPeriod * profile.shift_chance * (missed ? kMissedFactor : 1);
    BeginSpan(rules, MergeSpans(), chance / (1 - chance));
  }
  Offered offered;
  Survey(rules, choice, offered);
  const int chosen = Has(active_, choice.type) ? choice.type : kNeutral;
  const Floats8 repeat_chances = habit_.Chances(profile, offered.types);
  const float repeat = habit_.Expected(repeat_chances);
  // The action may also be a repeat or a slip, neither of which shows a taste.
  const float slip = profile.slip_chance / static_cast<float>(offered.count);
  const float otherwise = (habit_.Continues(chosen) ? repeat : 0) + (1 - repeat) * slip;
  const float deliberate = (1 - repeat) * (1 - profile.slip_chance);
  const auto types = static_cast<float>(std::popcount(active_));

  // Sums over styles, each weighted by its probability.
  Floats8 prior;
  Floats8 fresh;
  Floats8 posterior;
  Floats8 exposure;
  const auto weigh = [&](Floats8& belief, Floats8 chosen_weight, Floats8 total_weight) {
    const Floats8 unit = 1 / total_weight;
    const Floats8 as_fresh = belief * chosen_weight * unit;
    prior += belief;
    fresh += as_fresh;
    exposure += as_fresh * unit;
    posterior += belief = as_fresh * deliberate + belief * otherwise;
  };
  PerOption<Floats8> weights;
  const auto total_under = [&](const Profile::Style& style) {
    Floats8 total;
    for (const auto& [type, lift] : offered.all()) {
      const Option& option = options_[IndexOf(type)];
      total += weights[IndexOf(type)] =
          PriorOf(style, type, types).Mean(option.uses, option.exposure) * lift;
    }
    return total;
  };
  for (size_t style = 0; style < styles_.size(); ++style) {
    const Floats8 total = total_under(profile.styles[style]);
    weigh(styles_[style], weights[IndexOf(chosen)], total);
  }
  const Floats8 plain_total = total_under(profile.plain);
  const Floats8 plain_chosen = weights[IndexOf(chosen)];
  for (const int type : Each(active_ & ~offered.types))
    weigh(options_[IndexOf(type)].favored, plain_chosen, plain_total);
  for (const auto& [type, lift] : offered.all().subspan(1)) {
    Option& option = options_[IndexOf(type)];
    const Floats8 weight = FavoritePrior(profile).Mean(option.uses, option.exposure) * lift;
    weigh(option.favored, type == chosen ? weight : plain_chosen,
          Max(plain_total - weights[IndexOf(type)], kBeliefFloor) + weight);
  }

  ScaleSpans(1 / posterior.Sum());
  const Floats8 as_deliberate = deliberate / Max(posterior, kBeliefFloor * kBeliefFloor);
  exposure *= as_deliberate;
  ForEachOption([&](int /*type*/, int index) {
    Option& option = options_[index];
    option.uses = option.uses * profile.memory + kBeliefFloor;
    option.exposure = option.exposure * profile.memory + kBeliefFloor;
  });
  options_[IndexOf(chosen)].uses += fresh * as_deliberate;
  for (const auto& [type, lift] : offered.all())
    options_[IndexOf(type)].exposure += exposure * lift;
  // With no profile to say how long bursts are, a run of the favourite shows nothing about them.
  const bool telling = !profile.persistence.empty() || !habit_.Continues(UsualFavorite());
  habit_.Observe(chosen, telling ? repeat_chances : 0, fresh.Sum() / prior.Sum() + slip);
  if (chosen != kNeutral) CountRecent(rules, offered.types, chosen);
  ever_taken_ |= Only(chosen);
  ages_ += 1;
  ++since_settled_;
  if (++choices_ % kUsualPeriod == 0 && !suspected_)
    FollowTaste(rules, kUsualPeriod / std::min(static_cast<float>(choices_), kUsualChoices));
  return posterior.Sum() / prior.Sum();
}

void StyleFilter::Transfer(Archive& archive) {
  archive(options_, styles_, ages_, active_, ever_taken_, habit_, choices_, since_settled_,
          profile_version_, suspected_);
  archive.Raw(by_age_.data(), by_age_.size());
  archive.Require(!options_.empty() && slots() <= kMaxTypes && std::bit_width(active_) <= slots() &&
                  std::ranges::max(by_age_) < Floats8::kCount);
}

}  // namespace playvane
