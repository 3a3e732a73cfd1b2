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
// Counting actions would not do: one episode at two seconds an action would end real-time play.
constexpr uint16_t kCalmSpells = 200;
// A player who does nothing for longer has left the keyboard.
constexpr uint64_t kLongestDwellMs = 120'000;
// Bounds the work of one event, where the interval is set far below the gaps between events.
constexpr uint64_t kMostChoicesAtOnce = 8;
// A spell is the time given to one type before another is taken up. It comes from one decision, so
// cutting it into many choices would make every long one look like a shift. The interval therefore
// grows to the player's usual spell, up to this.
constexpr uint64_t kLongestIntervalMs = 600'000;
// The spells, and the gaps of one type, that their running means remember.
constexpr uint32_t kRememberedSpells = 32;
constexpr uint32_t kRememberedGaps = 8;
constexpr uint32_t kUnclippedSpells = 4;
// More neutral actions in a row than this are a journey.
constexpr uint32_t kMostSidesteps = 5;
constexpr uint64_t kWholeChoice = 1 << 24;

// The layout of Pace::owed_ms_: these, and then an account for neutral actions and for each slot.
enum LedgerEntry : uint8_t {
  kSinceTypeMs,  // Since the last action that had a type.
  kMovesSince,   // The neutral actions that have followed it.
  kSpellType,    // One more than its slot, or zero.
  kSpellMs,
  kSpellCount,
  kUsualSpellMs,
  kFirstAccount,
};
// An account has the part of a choice that is owed, and the usual gap between the type's actions.
enum AccountEntry : uint8_t { kOwed, kUsualGapMs, kAccountSize };

uint32_t& EntryOf(std::vector<uint32_t>& ledger, int type, AccountEntry entry) {
  const size_t account = kFirstAccount + size_t{kAccountSize} * (type == kNeutral ? 0 : type + 1);
  while (ledger.size() < account + kAccountSize) {
    // Starting at half rounds each type's time to the nearest choice.
    const bool owed = (ledger.size() - kFirstAccount) % kAccountSize == kOwed;
    ledger.push_back(owed ? kWholeChoice / 2 : 0);
  }
  return ledger[account + entry];
}

uint32_t Blend(uint64_t mean, uint64_t value, uint64_t count) {
  return (mean * (count - 1) + value) / count;
}

// Whose the time since the last action is. Someone who steps aside between two lines of dialogue is
// still talking, so neutral actions take over only once they are many or its next action is
// overdue.
int OwnerOf(std::vector<uint32_t>& ledger, int held) {
  if (ledger[kMovesSince] == 0) return held;
  if (ledger[kMovesSince] > kMostSidesteps) return kNeutral;
  const uint64_t usual_ms = EntryOf(ledger, held, kUsualGapMs);
  const uint64_t reach_ms =
      usual_ms == 0 ? kLongestDwellMs : std::min(usual_ms * 3 / 2, kLongestDwellMs);
  return ledger[kSinceTypeMs] < reach_ms ? held : kNeutral;
}

// Notes an action that has a type, and returns whether it begins a spell.
bool NoteType(std::vector<uint32_t>& ledger, int type) {
  const uint32_t gap_ms = std::exchange(ledger[kSinceTypeMs], 0);
  ledger[kMovesSince] = 0;
  if (std::cmp_equal(std::exchange(ledger[kSpellType], type + 1), type + 1)) {
    uint32_t& usual_ms = EntryOf(ledger, type, kUsualGapMs);
    if (gap_ms > 0) usual_ms = Blend(usual_ms, gap_ms, usual_ms == 0 ? 1 : kRememberedGaps);
    return false;
  }
  const uint64_t spell_ms = std::exchange(ledger[kSpellMs], 0);
  if (spell_ms == 0) return true;
  const uint64_t usual_ms = ledger[kUsualSpellMs];
  const uint32_t count = std::min(ledger[kSpellCount], kRememberedSpells - 1) + 1;
  ledger[kSpellCount] = count;
  // The favourite's spells run together, and would swamp a plain mean.
  const uint64_t clipped_ms =
      count > kUnclippedSpells ? std::min(spell_ms, 2 * usual_ms + 1'000) : spell_ms;
  ledger[kUsualSpellMs] = Blend(usual_ms, clipped_ms, count);
  return true;
}

}  // namespace

absl::InlinedVector<Choice, 2> Pace::Act(const PaceRules& rules, const Choice& choice, bool answer,
                                         std::optional<uint64_t> play_time_ms) {
  if (!play_time_ms) {
    Stop();
    return {choice};
  }
  if (owed_ms_.size() < kFirstAccount) owed_ms_.resize(kFirstAccount);
  const size_t due = Advance(rules, *play_time_ms);
  absl::InlinedVector<Choice, 2> choices(due, held_);
  if (due > 0 && OwnerOf(owed_ms_, held_.type) == kNeutral) {
    std::ranges::fill(choices, Choice{kNeutral, choice.offer, choice.location});
  }
  if (choice.type == kNeutral) {
    owed_ms_[kMovesSince] = std::min(owed_ms_[kMovesSince], kMostSidesteps) + 1;
  } else if (NoteType(owed_ms_, choice.type) && calm_left_ > 0) {
    --calm_left_;
  }
  const bool timed =
      rules.mode == PaceMode::kByTime || (rules.mode == PaceMode::kAuto && calm_left_ > 0);
  if (!holding_ || choice.type != kNeutral) held_ = choice;
  holding_ = timed && !answer;
  if (!holding_) choices.push_back(choice);
  return choices;
}

size_t Pace::Advance(const PaceRules& rules, uint64_t play_time_ms) {
  const uint64_t gap_ms = running_ && play_time_ms > clock_ms_ ? play_time_ms - clock_ms_ : 0;
  clock_ms_ = play_time_ms;
  running_ = true;
  const uint64_t dwell_ms = std::min(gap_ms, kLongestDwellMs);
  played_ms_ += dwell_ms;
  // A clock that stands still, as a game's does between turns, shows nothing.
  if (gap_ms > 0) NoteGap(gap_ms);
  owed_ms_[kSinceTypeMs] = std::min(owed_ms_[kSinceTypeMs] + dwell_ms, kLongestDwellMs);
  if (!holding_) return 0;

  const int owner = OwnerOf(owed_ms_, held_.type);
  if (owner != kNeutral) {
    owed_ms_[kSpellMs] = std::min(owed_ms_[kSpellMs] + dwell_ms, kLongestIntervalMs);
  }
  // Until the first spell ends, it is the only guide to how long they last.
  const uint64_t usual_ms = owed_ms_[owed_ms_[kSpellCount] == 0 ? kSpellMs : kUsualSpellMs];
  const uint64_t interval_ms =
      std::max<uint64_t>(rules.interval_ms, std::min(usual_ms, kLongestIntervalMs));
  uint32_t& owed = EntryOf(owed_ms_, owner, kOwed);
  const uint64_t total = owed + dwell_ms * kWholeChoice / interval_ms;
  owed = total % kWholeChoice;
  return std::min(total / kWholeChoice, kMostChoicesAtOnce);
}

void Pace::NoteGap(uint64_t gap_ms) {
  const int warmth = gap_ms <= kRapidGapMs ? kRapidHeat : 1;
  heat_ = gap_ms < kQuickGapMs ? std::min(heat_ + warmth, kBurstHeat) : 0;
  if (heat_ == kBurstHeat) calm_left_ = kCalmSpells;
}

void Pace::Transfer(Archive& archive) {
  archive(clock_ms_, played_ms_, running_, holding_, heat_, calm_left_, owed_ms_);
  if (!holding_) return;
  archive(held_.type, held_.offer.types, held_.offer.known, held_.offer.placed, held_.location);
  archive.Require(IsTypeOrNeutral(held_.type));
}

}  // namespace playvane
