#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/archive.h"
#include "server/engine/tallies/day_set.h"
#include "server/engine/tallies/favorite_history.h"
#include "server/engine/tallies/tallies.h"

namespace playvane {

// The days on which one player has played and shifted, in the whole game and under each label, so
// that they count once in any span of days. Each call adds what it changes to `pending`.
class Attendance {
 public:
  // Numbered as in Tally::kComeback.
  enum What : uint8_t { kPlayed = 0, kShifted = 1 };

  Attendance() = default;
  // For a player whom 0.1.2 stored, and the migration has counted.
  Attendance(uint32_t first_day, uint32_t last_day, uint32_t shift_day);

  // `favorite` is the symbol of theirs, or zero.
  void Note(What what, uint32_t label, uint32_t day, uint32_t favorite, PendingTallies& pending);
  // Puts the latest day's count under the favourite that they have now.
  void SetFavorite(uint32_t favorite, PendingTallies& pending);
  // Counts as this player's the days that have been counted as a guest's.
  void Absorb(const Attendance& guest, PendingTallies& pending);
  // Notes the latest days of a guest who has gone on playing since.
  void Follow(const Attendance& guest, uint32_t favorite, PendingTallies& pending);

  // Under a label, or zero for the whole game. Empty for a label that it has forgotten.
  const DaySet& days(What what, uint32_t label = 0) const;
  // Zero for never.
  uint32_t last(What what) const { return days(what).last(); }
  // Whether one of those days is in `span`. Nothing if it may have forgotten.
  std::optional<bool> Touches(What what, uint32_t label, DaySpan span) const;
  // Under which each of their days counts them, whatever the label.
  const FavoriteHistory& favorites() const { return favorites_; }
  void Transfer(Archive& archive) { archive(seen_, favorites_); }

 private:
  struct Seen {
    DaySet& days(What what) { return what == kPlayed ? played : shifted; }
    const DaySet& days(What what) const { return what == kPlayed ? played : shifted; }
    void Transfer(Archive& archive) { archive(label, played, shifted); }

    uint32_t label = 0;
    DaySet played;
    DaySet shifted;
  };

  Seen& Under(uint32_t label);
  // Counts them as a new player under `seen`'s label, if they had it on their first day in the
  // game.
  void CountIfNew(const Seen& seen, double change, PendingTallies& pending) const;
  // For the days of both. On a day when both played, this player's own favourite stands.
  FavoriteHistory FavoritesWith(const Attendance& guest) const;

  std::vector<Seen> seen_;  // The whole game's is the first.
  FavoriteHistory favorites_;
};

}  // namespace playvane
