#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.h"
#include "base/prefetch.h"
#include "server/model/choice.h"
#include "server/model/estimate.h"
#include "server/model/preferences/floats8.h"
#include "server/model/preferences/habit.h"
#include "server/model/preferences/restlessness.h"
#include "server/model/rules.h"

namespace playvane {

// What one player likes, and whether that has changed. It follows eight spans, each a guess at when
// their present taste began (Adams and MacKay, 2007), side by side in the lanes of a Floats8.
//
// A taste is a share of neutral actions, and a weight for each type. A fresh choice wants a type in
// proportion to its weight (Luce, 1959). If that is not on offer, the player acts neutrally or
// chooses again. The weights have gamma priors, given by one of the game's styles, so a span needs
// only each option's uses and exposure (Caron and Doucet, 2012) and a probability for each style.
//
// Every call takes the rules last given to SetRules.
class StyleFilter {
 public:
  static constexpr uint32_t kNeutralMemory = 128;
  // For each slot, the probability that it is the favourite.
  using Chances = std::array<float, kMaxTypes>;

  // The slots in `reused` belong to new types. New rules never raise an alarm by themselves.
  void SetRules(const Rules& rules, TypeSet reused);
  // For a new filter: begins as if `choices` choices had shown these shares, by slot.
  void Presume(const Rules& rules, std::span<const float> shares, float choices);
  // Returns the probability that it had given to the choice.
  float Observe(const Rules& rules, const Choice& choice);

  // The evidence of a shift: the odds that the taste has lately changed by enough to matter.
  float Odds(const Rules& rules) const;
  // Whether that has reached the threshold. Usually far cheaper.
  bool Alarming(const Rules& rules) const;
  ShiftEvidence Evidence(const Rules& rules) const;
  // Makes a recent shift likelier than not, and holds on to the taste from before it.
  void Suspect();
  // How far the taste now is from that one, as a total variation.
  float Change(const Rules& rules) const;
  // Takes the present taste as the usual one, so that only a further change is evidence.
  void Settle(const Rules& rules);

  // The type with the largest share, among those that the player has ever taken, or kNeutral.
  int Favorite(const Rules& rules) const;
  // The same in the usual taste.
  int UsualFavorite() const;
  Chances FavoriteChances(const Rules& rules) const;
  // The share of neutral actions among the choices from `from` ago to `to` ago, the latest being 0.
  // It goes back kNeutralMemory choices at most.
  float NeutralShare(uint32_t from = 0, uint32_t to = kNeutralMemory) const;
  // By slot. They sum to 1.
  std::vector<double> Shares(const Rules& rules) const;
  // The standard deviation of each of those.
  std::vector<double> Deviations(const Rules& rules) const;
  // Leaves `suspected` unset.
  Leaning Leanings(const Rules& rules) const;
  Estimate Preferences(const Rules& rules) const;
  std::vector<float> RoughShares() const;

  // Starts loading the state into the processor's cache.
  void Prefetch() const {
    PrefetchBytes(options_.data(), options_.size() * sizeof(Option));
    PrefetchBytes(styles_.data(), styles_.size() * sizeof(Floats8));
  }
  size_t slots() const { return options_.empty() ? 0 : options_.size() - 1; }
  size_t styles() const { return styles_.size(); }
  TypeSet active() const { return active_; }
  void Transfer(Archive& archive);

 private:
  // The usual taste is updated once in so many choices, and averages about so many.
  static constexpr uint32_t kUsualPeriod = 8;
  static constexpr float kUsualChoices = 100;

  // A type, or acting neutrally.
  struct Option {
    void Transfer(Archive& archive) { archive.Raw(this, sizeof *this); }

    // Fresh choices of it, and its chances of being chosen for each unit of weight.
    Floats8 uses = 0;
    Floats8 exposure = 0;
    Floats8 favored = 0;  // The probability of the span, in the style whose favourite this is.
    Floats8 before = 0;   // `usual`, as the span began.
    // Slow averages of its share of the taste, and of the profile's lifts on it.
    float usual = 0;
    float lift = 1;

    // As `uses` and `exposure`, for the last few actions, with repeats.
    float recent_uses = 0;
    float recent_exposure = 0;
  };
  // By index in `options_`.
  template <typename Value>
  using PerOption = std::array<Value, kMaxTypes + 1>;
  struct Offered;
  struct Verdict;

  static int IndexOf(int type) { return type == kNeutral ? 0 : type + 1; }
  // Calls `visit` with kNeutral and each active type, and its index.
  template <typename Visit>
  void ForEachOption(Visit visit) const {
    visit(kNeutral, 0);
    for (const int type : Each(active_)) visit(type, type + 1);
  }
  // The probability of each span.
  Floats8 Spans() const;
  // 1 for a span that began lately, and since the last alarm. Otherwise 0.
  Floats8 Recent() const;
  void ScaleSpans(Floats8 factors);
  void BeginSpan(const Rules& rules, int lane, float chance, float favored_share);
  // Merges two spans of much the same age, and returns the lane that this frees.
  int MergeSpans();
  void Survey(const Rules& rules, const Choice& choice, Offered& offered);
  // Multiplies each span's and style's probability by the one that it gives to the choice.
  void Weigh(const Rules& rules, const Offered& offered, Verdict& verdict);
  void CountRecent(const Rules& rules, TypeSet offered, int chosen);

  // Each option's share of the taste in each span, times the probability of the span.
  void Tastes(const Rules& rules, PerOption<Floats8>& tastes) const;
  // The mean of those over the spans, in every lane.
  void MeanTaste(const Rules& rules, PerOption<Floats8>& taste) const;
  // Moves the slow averages on by kUsualPeriod choices.
  void FollowTaste(const Rules& rules);
  // Makes the present taste the usual one.
  void AdoptTaste(const Rules& rules);
  // How far each of `tastes` is from an earlier one, times its sum: the total variation among
  // `types`, or the change in the share of neutral actions if that is larger.
  template <typename Value>
  Floats8 Distance(const PerOption<Floats8>& tastes, Value Option::*from, TypeSet types) const;
  // Shares of the types alone, by slot.
  std::vector<double> TypeShares(const PerOption<Floats8>& tastes, Floats8 spans) const;
  // Calls `visit` with each likely style's probability in each span, and with the gamma posterior
  // of each type's weight in it.
  template <typename Visit>
  void ForEachLikelyStyle(const Rules& rules, Visit visit) const;

  std::vector<Option> options_;
  std::vector<Floats8> styles_;  // The probability of each span, in each of the profile's styles.
  Floats8 ages_ = 0;             // In choices.
  std::array<uint8_t, Floats8::kCount> by_age_ = {0, 1, 2, 3, 4, 5, 6, 7};  // Lanes, oldest first.
  TypeSet active_ = 0;
  TypeSet ever_taken_ = 0;
  TypeSet lately_offered_ = 0;           // Since the usual taste was last updated.
  std::bitset<kNeutralMemory> neutral_;  // Which choices were neutral, the latest first.
  Habit habit_;
  Restlessness restlessness_;
  // A slow average of how far the taste is from the usual one, and its value as each span began.
  float wander_ = 0;
  Floats8 wander_before_ = 0;
  uint32_t choices_ = 0;
  uint32_t since_settled_ = 0;
  uint32_t profile_version_ = 0;
  bool suspected_ = false;
};

}  // namespace playvane
