#pragma once

#include <span>
#include <vector>

#include "server/engine/tallies/attendance.h"
#include "server/engine/tallies/experiment_record.h"
#include "server/engine/tallies/interest.h"
#include "server/engine/tallies/tallies.h"
#include "server/players/player.h"

namespace playvane {

// What one player adds to the tallies that count what is so now. It is all zeros for a test player.
struct Standing {
  // `sign` is 1 to add it and -1 to take it back.
  void AddTo(uint32_t game, Id id, double sign, TallyChanges& changes) const;
  void Transfer(Archive& archive) {
    archive(player, shifted, shared, favorite, actions, sessions, live_sessions);
  }

  bool player = false;  // False for a guest, whose account stands for them.
  bool shifted = false;
  bool shared = false;
  uint32_t favorite = 0;
  uint64_t actions = 0;
  uint64_t sessions = 0;
  uint32_t live_sessions = 0;
};

// What the tallies keep of one session.
struct SessionTally {
  void Transfer(Archive& archive) { archive(played_ms, timed, experiment, enrolled_in); }

  uint64_t played_ms = 0;
  bool timed = false;        // Whether an event has had a play time.
  uint32_t experiment = 0;   // The latest that has counted it.
  uint32_t enrolled_in = 0;  // The latest that the player joined in it.
  // The rest is not stored: the day of its latest entry, and what is still to be counted for it.
  uint32_t day = 0;
  uint32_t new_actions = 0;
  uint64_t new_ms = 0;
};

// One player's part in their game's tallies, which changes with each of their checkpoints.
class PlayerTallies {
 public:
  // An entry that the fold has just applied, and how its session stood before.
  struct Entry {
    const Event& event;
    const Edition& edition;
    int64_t time_ms;
    int64_t previous_ms;
    bool first;
    size_t labels;
    std::span<const Count> counts;
    std::span<const ShiftRow> shifts;
  };
  // How much of a guest's play their account has taken on.
  struct Carried {
    void Transfer(Archive& archive) { archive(sessions, experiment, during); }

    uint64_t sessions = 0;
    uint32_t experiment = 0;
    Amounts during;
  };

  PlayerTallies() = default;
  // For a player whom 0.1.2 stored.
  PlayerTallies(const Standing& stored, uint64_t sessions, uint32_t favorite, Attendance attendance)
      : sessions_(sessions),
        favorite_(favorite),
        stored_(stored),
        attendance_(std::move(attendance)) {}

  void AddSessions(int count) { sessions_ += count; }
  void Note(const Entry& entry, const Player& player, const Session& session, SessionTally& tally);
  // A session has a new label. Checkpoints count its changes under its labels, so this makes up for
  // those before, by which it was `live` and had `actions`.
  void NoteLabel(uint32_t label, bool test, bool live, uint64_t actions);
  // `favorite` is a symbol, or zero.
  void SetDaysFavorite(const Player& player, uint32_t favorite) {
    if (!player.facts().test && !player.facts().linked())
      attendance_.SetFavorite(favorite, pending_);
  }
  // Call for each session that has changed, before MoveTo.
  void Settle(std::span<const uint32_t> labels, SessionTally& tally);
  // Takes on what `guest` has done since `carried`, which it then brings up to date. It is the
  // `first` time if nothing has been carried.
  void Carry(const PlayerTallies& guest, bool first, Carried& carried, const Player& player,
             const Edition& edition);

  // Adds all that has changed since the last call to `changes`.
  void MoveTo(TallyChanges& changes, const Player& player, uint32_t favorite, size_t live_sessions);
  // Takes the player, as last stored, out of the tallies that count what is so now. Days and
  // experiments keep them, or retention would leave only the players who stayed.
  void Withdraw(const Player& player, TallyChanges& changes) const {
    stored_.AddTo(player.game(), player.id(), -1, changes);
  }

  // With those of their guests.
  uint64_t sessions() const { return sessions_ + guest_sessions_; }
  // The symbol of the favourite, as last stored.
  uint32_t favorite() const { return favorite_; }
  const Attendance& attendance() const { return attendance_; }
  // When their latest event arrived. Zero if they have sent none since 0.1.2.
  int64_t last_ms() const { return last_ms_; }
  bool LosingInterest(uint32_t today) const {
    return IsLosingInterest(idleness_, attendance_.days(Attendance::kPlayed), today);
  }
  void Transfer(Archive& archive) {
    archive(stored_, sessions_, guest_sessions_, favorite_, attendance_, experiments_, last_ms_,
            idleness_);
  }

 private:
  void NoteDay(const Entry& entry, const Player& player, const Session& session,
               SessionTally& tally);
  void NoteCount(const Count& count, const Session& session, uint32_t day);
  void Attend(Attendance::What what, const Player& player, std::span<const uint32_t> labels,
              uint32_t day);

  ExperimentRecord experiments_;
  PendingTallies pending_;
  uint64_t sessions_ = 0;
  uint64_t guest_sessions_ = 0;
  uint32_t favorite_ = 0;
  Standing stored_;
  Attendance attendance_;
  int64_t last_ms_ = 0;
  Idleness idleness_;
};

}  // namespace playvane
