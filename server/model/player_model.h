#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/archive.h"
#include "server/model/detectors/detector.h"
#include "server/model/estimate.h"
#include "server/model/pace.h"
#include "server/model/policies/policy.h"
#include "server/model/policies/rotation.h"
#include "server/model/preferences/action_counts.h"
#include "server/model/preferences/style_filter.h"
#include "server/model/rules.h"
#include "server/model/scene.h"
#include "server/model/want_watch.h"

namespace playvane {

// Numbered as in the API.
enum class Phase : uint8_t { kLearning = 1, kWatching = 2, kRecovering = 3 };
enum class Outcome : uint8_t { kOpen = 0, kConfirmed = 1, kDismissed = 2, kUnresolved = 3 };
// What cut a recovery short.
enum class Interruption : uint8_t {
  kNone = 0,
  kReset = 1,
  kUpgrade = 2,
  kLink = 3,
  kTester = 4,  // Marked the player, or forced another recovery.
  kPace = 5,    // Play turned out to be real-time.
};
enum class ShiftKind : uint8_t {
  kShift = 1,
  kUnmet = 2,  // No alarm: the player seems to want a type that is never on offer.
};
enum class Reason : uint8_t {
  kProbing = 1,
  kNotRecovering = 3,
  kNoCandidates = 4,
  kBudgetSpent = 5,
  kAlreadyOnOffer = 6,
  kCoolingDown = 7,
};

// The opening of a shift record (kOpen), or the end of the recovery that it started.
struct ShiftNews {
  uint32_t number = 0;  // Counts the player's records, of both kinds, from 1.
  ShiftKind kind = ShiftKind::kShift;
  Outcome outcome = Outcome::kOpen;
  int from = kNeutral;
  int to = kNeutral;
  uint32_t distractions = 0;
  // Whether it takes the place of an open record of kind kUnmet, whose number it has.
  bool replaces_search = false;
  // Only on opening a record of kind kShift.
  ShiftEvidence evidence;
  bool forced = false;
  // Only with kUnresolved.
  Interruption interruption = Interruption::kNone;
};

// The scene that a decision is for.
struct Setting {
  Offer available;
  uint32_t location = 0;  // Zero is unknown.
  // If set, the only distractions that may be placed: their ids, sorted.
  std::optional<std::span<const uint32_t>> candidates;
};

struct Decision {
  absl::InlinedVector<Placed, 4> place;
  Reason reason = Reason::kNotRecovering;
};

// One player's preferences and life cycle: LEARNING, WATCHING, RECOVERING, WATCHING. The state is a
// fold over the calls below. Each takes the rules last given to SetRules, and adds to `news`.
//
// The policy decides whose model is served. With the default it is the style filter's, and with a
// published one it is the dissertation's add-one counts.
class PlayerModel {
 public:
  using News = std::vector<ShiftNews>;
  // Raise it whenever the same events would give another state, or its stored form changes. Stored
  // models and play clocks of any other version are then rebuilt from events.
  static constexpr uint32_t kVersion = 2;
  // The style filter raises no alarm before this many actions.
  static constexpr uint64_t kLearningActions = 20;

  // `seed` breaks this player's ties. Call SetRules, or load with Transfer, before anything else.
  explicit PlayerModel(uint64_t seed = 0, Rotation rotation = {})
      : seed_(seed), rotation_(std::move(rotation)) {}

  // Takes on new rules, in which the slots in `reused` belong to new types. A new profile or
  // threshold raises no alarm by itself.
  void SetRules(const Rules& rules, TypeSet reused = 0);
  // Whether it has been given neither rules nor a stored state.
  bool blank() const { return filter_.slots() == 0; }
  // For a new model: begins as if `actions` actions had shown these shares, by slot.
  void Presume(const Rules& rules, std::span<const float> shares, uint64_t actions);
  // For a model that has been rebuilt from events: takes over what `earlier` has shown the player,
  // drops any recovery, and numbers its records on from `records`.
  void TakeOverFrom(const Rules& rules, const PlayerModel& earlier, uint32_t records);
  void set_seed(uint64_t seed) { seed_ = seed; }
  // How many records it has opened.
  uint32_t records() const { return shifts_; }
  // False if the model is laid out for other rules, as one loaded from damaged bytes may be.
  bool Fits(const Rules& rules) const {
    return std::cmp_equal(filter_.slots(), rules.slots) && filter_.active() == rules.active &&
           filter_.styles() == rules.profile->styles.size() &&
           detector_kind_ == rules.detector.kind;
  }

  // The player enters `scene`, whose location, offer and distractions are filled in.
  void Enter(const Rules& rules, Scene& scene, News& news);
  // The player acts in `scene`, using the distraction with the id `used`, or zero for none.
  // `location` overrides the scene's unless it is zero. Returns the choices that this makes.
  absl::InlinedVector<Choice, 2> Act(const Rules& rules, Scene& scene, int type, uint32_t used,
                                     uint32_t location, News& news) {
    PlayClock untimed;
    return Act(rules, scene, type, used, location, news, untimed, std::nullopt);
  }
  absl::InlinedVector<Choice, 2> Act(const Rules& rules, Scene& scene, int type, uint32_t used,
                                     uint32_t location, News& news, PlayClock& clock,
                                     std::optional<uint64_t> play_time_ms);
  // What is on offer changes inside a scene.
  void Reoffer(const Scene& before, const Scene& after);
  // Takes distractions that were shown outside any round from the recovery's budget.
  void Spend(size_t distractions);
  // A scene or a session ends. So does a recovery whose distractions have all had their scene.
  void EndIfSpent(const Rules& rules, News& news);
  // Raises an alarm, as a detector does, unless the recovery from one is going on.
  void RaiseAlarm(const Rules& rules, int suspect, News& news);
  // Ends any recovery as unresolved.
  void Abandon(const Rules& rules, Interruption cause, News& news);
  // Starts a recovery that assumes no favourite, and so goes on trying whatever is not on offer.
  void ForceRecovery(const Rules& rules, News& news);
  // Starts afresh, but for the count of records.
  void Reset(const Rules& rules, News& news);

  Decision Decide(const Rules& rules, const Setting& setting) const;
  // How the policy sees each active type. Empty outside a recovery.
  std::vector<ArmView> Explain(const Rules& rules, const Setting& setting) const;

  Phase phase(const Rules& rules) const;
  // The kind of the record that is open, if one is.
  std::optional<ShiftKind> open_record() const {
    return recovery_ != nullptr ? std::optional(recovery_->kind) : std::nullopt;
  }
  Estimate Preferences(const Rules& rules) const;
  // The style filter's, whatever the policy.
  Leaning Leanings(const Rules& rules) const;
  // The probability that the next action, in the setting of `choice`, is of its type.
  double Forecast(const Rules& rules, const Choice& choice) const {
    return StyleFilter(filter_).Observe(rules, choice);
  }
  // Preferences(rules).favorite, but cheaper.
  int Favorite(const Rules& rules) const;
  // The style filter's log odds of a shift, to compare with log(rules.detector.alarm_odds).
  double evidence(const Rules& rules) const;
  // Close to the shares in Preferences, whatever the rules. They are stored for Presume.
  std::vector<float> RoughShares() const { return filter_.RoughShares(); }
  // Whether much of the latest play has come faster than anyone chooses.
  bool bursting() const { return pace_.bursting(); }
  // The play time that makes one choice, or zero while each action is one.
  uint32_t pace_interval_ms(const Rules& rules) const { return pace_.IntervalInUseMs(rules.pace); }

  uint64_t seed() const { return seed_; }
  const Rotation& rotation() const { return rotation_; }
  // The actions that were evidence. In real-time play, the intervals.
  uint64_t choice_count() const { return choices_; }
  // In the recovery that is going on.
  uint32_t distractions() const { return recovery_ != nullptr ? recovery_->distractions : 0; }

  // Starts loading the state that an action changes into the processor's cache.
  void Prefetch() const {
    filter_.Prefetch();
    counts_.Prefetch();
    pace_.Prefetch();
  }
  // Leaves out the seed and the rotation, which no events could rebuild.
  void Transfer(Archive& archive);
  PlayerModel Clone();

 private:
  struct Recovery {
    ShiftKind kind = ShiftKind::kShift;
    int from = kNeutral;

    Bandit bandit;
    uint32_t actions = 0;
    uint32_t distractions = 0;
    // Scenes in a row in which the game placed nothing although it was asked to.
    uint32_t ignored = 0;
    TypeSet offered = 0;  // Types that were on offer for some action.

    TypeSet probed = 0;  // Types whose distraction the player took.

    void Transfer(Archive& archive) {
      archive(kind, from, bandit, actions, distractions, ignored, offered, probed);
    }
  };

  // Replaces all that has been learned with `made` choices of each slot.
  void StartAgainFrom(const Rules& rules, std::vector<float> made, News& news);
  void Choose(const Rules& rules, Scene& scene, const Choice& choice, int used_type, News& news);
  bool CoolingDown() const {
    return choices_ < quiet_until_ || pace_.played_ms() < quiet_until_ms_;
  }
  void Watch(const Rules& rules, const Choice& choice, News& news);
  void Open(const Rules& rules, ShiftKind kind, int suspect, News& news);
  // Whether the game seems to place nothing.
  bool Passive() const;
  TypeSet Untried(const Rules& rules, int leader) const;
  bool EvidenceIsClear(const Rules& rules) const;
  void Close(const Rules& rules, bool clear, News& news);
  Opening OpeningFor(const Rules& rules, const Setting& setting) const;

  ActionCounts::Span span(const Rules& rules) const;

  StyleFilter filter_;
  uint64_t choices_ = 0;
  uint64_t actions_ = 0;
  uint64_t quiet_until_ms_ = 0;  // The play time at which the cool-down ends.
  Pace pace_;
  uint64_t quiet_until_ = 0;  // The count of choices at which the cool-down ends.
  WantWatch wants_{kLearningActions};
  std::unique_ptr<Recovery> recovery_;
  std::unique_ptr<Detector> detector_;  // Null for the style filter.
  ActionCounts counts_;
  DetectorKind detector_kind_{};
  bool has_scenes_ = false;
  uint32_t shifts_ = 0;
  bool has_had_record_ = false;  // Since the last reset.
  uint64_t seed_;
  Rotation rotation_;
};

}  // namespace playvane
