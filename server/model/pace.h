#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/archive.h"
#include "base/prefetch.h"
#include "server/model/choice.h"
#include "server/model/rules.h"

namespace playvane {

// Decides whether a game is real-time from a sample of its players. A newcomer who has not yet met
// a fight says nothing either way, so a new game need not wait for half of its players to meet one.
class RealTimeVote {
 public:
  // A player who has made this many choices with no bursts counts against.
  static constexpr uint64_t kTurnBasedChoices = 50;

  // `bursting` is whether the player's pace has ever been so.
  void Add(bool bursting, uint64_t choices) {
    ++players_;
    bursting_ += bursting;
    turn_based_ += !bursting && choices >= kTurnBasedChoices;
  }
  // The result is for good, so a few players cannot decide it, even among many newcomers.
  bool real_time() const {
    return bursting_ >= 3 && bursting_ >= turn_based_ && 8 * bursting_ >= players_;
  }

 private:
  size_t players_ = 0;
  size_t bursting_ = 0;
  size_t turn_based_ = 0;
};

// What one session's play times have shown so far. Each session has its own, since their times
// count from different starts.
struct PlayClock {
  // The time until the session's next action belongs to no choice.
  void Stop() { running = holding = false; }
  void Transfer(Archive& archive);

  uint64_t now_ms = 0;
  bool started = false;  // Whether any action has had a play time.
  bool running = false;
  bool holding = false;  // Whether time is running for `held`.
  bool turn = false;     // Whether the last action was a choice by itself, so its time makes none.
  uint8_t heat = 0;      // Rises while actions come quickly.
  uint8_t moves = 0;     // Neutral actions since the last that had a type.
  uint8_t spell_type = kNeutral;
  uint32_t since_type_ms = 0;
  uint32_t spell_ms = 0;
  Choice held;
};

// Turns real-time play into choices. Each action owns the play time until the next, and a type
// makes one choice for each interval that it has owned. So ten blows a second and one line of
// dialogue a minute weigh the same for the same time.
//
// A spell is the time given to one type before another is taken up. It comes from one decision, so
// cutting it into many choices would make every long one look like a shift. The interval therefore
// grows to the player's usual spell.
//
// Until their first fight, a real-time player looks like one who takes turns. So time is accounted
// for in turn-based play too, and Recount says what it would have made.
class Pace {
 public:
  // The choices that an action brings about: those that the time since the last action makes, and
  // then, unless play is real-time, the action itself. An `answer`, which uses a distraction,
  // always is one, however little time it takes.
  absl::InlinedVector<Choice, 2> Act(const PaceRules& rules, PlayClock& clock, const Choice& choice,
                                     bool answer, std::optional<uint64_t> play_time_ms);

  // Call it before Act. If play has turned out to be real-time, and most of the `choices` so far
  // were actions mistaken for turns, returns once what to put in their place: for each slot, the
  // choices that its time has made.
  std::optional<std::vector<float>> Recount(const Rules& rules, uint64_t choices);

  // The play time that makes one choice now, or zero while each action is one. It may be longer
  // until the player's first spell ends.
  uint32_t IntervalInUseMs(const PaceRules& rules) const;
  // Whether the last action had a play time.
  bool timed() const { return timed_; }
  // Whether much of the latest play has come faster than anyone chooses.
  bool bursting() const { return bursting_; }
  // In all sessions.
  uint64_t played_ms() const { return played_ms_; }

  // Starts loading the state into the processor's cache.
  void Prefetch() const { PrefetchBytes(accounts_.data(), accounts_.size() * sizeof(Account)); }
  void Transfer(Archive& archive);

 private:
  static constexpr uint32_t kWholeChoice = 1 << 24;

  struct Account {
    // The part of a choice that is owed. Starting at half rounds to the nearest.
    uint32_t owed = kWholeChoice / 2;
    uint32_t usual_gap_ms = 0;  // Between the type's actions.
    uint8_t made = 0;           // The choices that its time has lately made.

    void Transfer(Archive& archive) { archive(owed, usual_gap_ms, made); }
  };

  Account& AccountOf(int type);
  bool ByTime(const PaceRules& rules) const;
  uint32_t IntervalMs(const PaceRules& rules, uint32_t present_spell_ms) const;
  void NoteGap(PlayClock& clock, uint64_t gap_ms, int type);
  // Gives the time since the last action to its owner, and returns the choices that it makes.
  absl::InlinedVector<Choice, 2> Settle(const PaceRules& rules, PlayClock& clock, uint64_t dwell_ms,
                                        const Choice& next);
  int Owner(const PlayClock& clock);
  void NoteType(PlayClock& clock, int type);

  uint64_t played_ms_ = 0;
  bool timed_ = false;
  uint8_t spells_ = 0;  // Those that `usual_spell_ms_` remembers.
  bool bursting_ = false;
  int32_t balance_ = 0;  // Rises with each action of a burst, and falls with each slow one.
  uint32_t turns_ = 0;   // Actions taken for turns since play was last real-time.
  uint32_t usual_spell_ms_ = 0;
  std::vector<Account> accounts_;  // The neutral actions', and then each slot's.
};

}  // namespace playvane
