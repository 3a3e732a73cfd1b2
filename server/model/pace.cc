#include "server/model/pace.h"

#include <algorithm>
#include <utility>

namespace playvane {
namespace {

// A burst is three gaps in a row of at most a quarter of a second, or nine of under a second.
constexpr uint64_t kRapidGapMs = 250;
constexpr uint64_t kQuickGapMs = 1'000;
constexpr int kBurstHeat = 9;
constexpr int kRapidHeat = 3;
// What an action adds to the balance between rapid play and turns. A slow repeat says little,
// since real-time play has long episodes of them.
constexpr int kInBurst = 16;
constexpr int kSlowRepeat = -1;
constexpr int kSlowChange = -64;
// Play is real-time from this balance until it has fallen to zero. A few hasty clicks fall short.
constexpr int kRealTimeBalance = 16 * kInBurst;
// The bounds of the balance, so that it follows the latest play.
constexpr int kLeastBalance = 32 * kSlowChange;
constexpr int kMostBalance = -200 * kSlowChange;
// When one type has made this many choices, every type's count is halved.
constexpr int kRememberedChoices = 64;
// A player who does nothing for longer has left the keyboard.
constexpr uint64_t kLongestDwellMs = 120'000;
// Bounds the work of one event, where the interval is set far below the gaps between events.
constexpr uint64_t kMostChoicesAtOnce = 8;
constexpr uint64_t kLongestIntervalMs = 600'000;
// The spells, and the gaps of one type, that their running means remember.
constexpr int kRememberedSpells = 32;
constexpr int kRememberedGaps = 8;
constexpr int kUnclippedSpells = 4;
// More neutral actions in a row than this are a journey.
constexpr int kMostSidesteps = 5;

uint32_t RunningMean(uint64_t mean, uint64_t value, uint64_t count) {
  return (mean * (count - 1) + value) / count;
}

}  // namespace

absl::InlinedVector<Choice, 2> Pace::Act(const PaceRules& rules, PlayClock& clock,
                                         const Choice& choice, bool answer,
                                         std::optional<uint64_t> play_time_ms) {
  timed_ = play_time_ms.has_value();
  if (!timed_) {
    clock.Stop();
    return {choice};
  }
  const uint64_t gap_ms =
      clock.running && *play_time_ms > clock.now_ms ? *play_time_ms - clock.now_ms : 0;
  clock.now_ms = *play_time_ms;
  clock.started = clock.running = true;
  // A clock that stands still, as a game's does between turns, shows nothing.
  if (gap_ms > 0) NoteGap(clock, gap_ms, choice.type);
  const uint64_t dwell_ms = std::min(gap_ms, kLongestDwellMs);
  played_ms_ += dwell_ms;
  clock.since_type_ms = std::min(clock.since_type_ms + dwell_ms, kLongestDwellMs);
  absl::InlinedVector<Choice, 2> choices;
  if (clock.holding) choices = Settle(rules, clock, dwell_ms, choice);

  // The actions of a burst are not separate choices, even where the rest of play is turn-based.
  const bool echo = gap_ms > 0 && choice.type == clock.spell_type &&
                    (gap_ms <= kRapidGapMs || clock.heat == kBurstHeat);
  if (choice.type == kNeutral) {
    clock.moves = std::min<int>(clock.moves, kMostSidesteps) + 1;
  } else {
    NoteType(clock, choice.type);
  }
  if (!clock.holding || choice.type != kNeutral) clock.held = choice;
  clock.holding = rules.mode != PaceMode::kByAction && !answer;
  clock.turn = !clock.holding || !(ByTime(rules) || echo);
  if (clock.turn) choices.push_back(choice);
  turns_ += clock.turn && clock.holding && gap_ms > 0;
  return choices;
}

bool Pace::ByTime(const PaceRules& rules) const {
  return rules.mode == PaceMode::kByTime || (rules.mode == PaceMode::kAuto && bursting_);
}

uint32_t Pace::IntervalMs(const PaceRules& rules, uint32_t present_spell_ms) const {
  // Until the first spell ends, it is the only guide to how long they last. One or two are a
  // poor guide, so the interval takes a few to grow.
  const uint64_t usual_ms =
      spells_ == 0
          ? present_spell_ms
          : uint64_t{usual_spell_ms_} * std::min<int>(spells_, kUnclippedSpells) / kUnclippedSpells;
  return std::max<uint64_t>(rules.interval_ms, std::min(usual_ms, kLongestIntervalMs));
}

uint32_t Pace::IntervalInUseMs(const PaceRules& rules) const {
  return timed_ && ByTime(rules) ? IntervalMs(rules, /*present_spell_ms=*/0) : 0;
}

std::optional<std::vector<float>> Pace::Recount(const Rules& rules, uint64_t choices) {
  if (!ByTime(rules.pace) || std::exchange(turns_, 0) <= choices / 2) return std::nullopt;
  std::vector<float> made(rules.slots);
  for (const int type : Each(rules.active)) made[type] = AccountOf(type).made;
  return made;
}

absl::InlinedVector<Choice, 2> Pace::Settle(const PaceRules& rules, PlayClock& clock,
                                            uint64_t dwell_ms, const Choice& next) {
  const int owner = Owner(clock);
  if (owner != kNeutral) clock.spell_ms = std::min(clock.spell_ms + dwell_ms, kLongestIntervalMs);
  const uint64_t interval_ms = IntervalMs(rules, clock.spell_ms);
  Account& account = AccountOf(owner);
  const uint64_t total = account.owed + dwell_ms * kWholeChoice / interval_ms;
  const uint64_t count = std::min(total / kWholeChoice, kMostChoicesAtOnce);
  account.owed = total % kWholeChoice;
  account.made += count;
  if (account.made >= kRememberedChoices) {
    for (Account& each : accounts_) each.made /= 2;
  }
  absl::InlinedVector<Choice, 2> choices;
  choices.assign(clock.turn ? 0 : count,
                 owner == kNeutral ? Choice{kNeutral, next.offer, next.location} : clock.held);
  return choices;
}

// Someone who steps aside between two lines of dialogue is still talking, so neutral actions take
// the time only once they are many, or the type's next action is overdue.
int Pace::Owner(const PlayClock& clock) {
  if (clock.moves == 0) return clock.held.type;
  if (clock.moves > kMostSidesteps) return kNeutral;
  const uint64_t usual_ms = AccountOf(clock.held.type).usual_gap_ms;
  const uint64_t reach_ms =
      usual_ms == 0 ? kLongestDwellMs : std::min(usual_ms * 3 / 2, kLongestDwellMs);
  return clock.since_type_ms < reach_ms ? clock.held.type : kNeutral;
}

void Pace::NoteType(PlayClock& clock, int type) {
  const uint32_t gap_ms = std::exchange(clock.since_type_ms, 0);
  clock.moves = 0;
  if (std::exchange(clock.spell_type, type) == type) {
    if (gap_ms == 0 || !clock.holding) return;
    uint32_t& usual_ms = AccountOf(type).usual_gap_ms;
    usual_ms = RunningMean(usual_ms, gap_ms, usual_ms == 0 ? 1 : kRememberedGaps);
    return;
  }
  const uint64_t spell_ms = std::exchange(clock.spell_ms, 0);
  if (spell_ms == 0) return;
  spells_ = std::min<int>(spells_, kRememberedSpells - 1) + 1;
  // The favourite's spells run together, and would swamp a plain mean.
  const uint64_t longest_ms =
      spells_ > kUnclippedSpells ? uint64_t{2} * usual_spell_ms_ + 1'000 : spell_ms;
  usual_spell_ms_ = RunningMean(usual_spell_ms_, std::min(spell_ms, longest_ms), spells_);
}

Pace::Account& Pace::AccountOf(int type) {
  const size_t index = type == kNeutral ? 0 : type + 1;
  if (accounts_.size() <= index) accounts_.resize(index + 1);
  return accounts_[index];
}

void Pace::NoteGap(PlayClock& clock, uint64_t gap_ms, int type) {
  const int warmth = gap_ms <= kRapidGapMs ? kRapidHeat : 1;
  clock.heat = gap_ms < kQuickGapMs ? std::min(clock.heat + warmth, kBurstHeat) : 0;
  if (clock.heat == kBurstHeat) {
    balance_ += kInBurst;
  } else if (clock.heat == 0) {
    balance_ += type == kNeutral || type == clock.spell_type ? kSlowRepeat : kSlowChange;
  }
  balance_ = std::clamp(balance_, kLeastBalance, kMostBalance);
  bursting_ = bursting_ ? balance_ > 0 : balance_ >= kRealTimeBalance;
}

void Pace::Transfer(Archive& archive) {
  archive(played_ms_, timed_, spells_, bursting_, balance_, turns_, usual_spell_ms_, accounts_);
  archive.Require(balance_ >= kLeastBalance && balance_ <= kMostBalance);
}

void PlayClock::Transfer(Archive& archive) {
  archive(started);
  if (started) archive(now_ms, running, holding, heat, moves, spell_type, since_type_ms, spell_ms);
  if (!holding) return;
  archive(turn, held.type, held.offer.types, held.offer.known, held.offer.placed, held.offer.pulls,
          held.location);
  archive.Require(IsTypeOrNeutral(held.type));
}

}  // namespace playvane
