#include "server/engine/tallies/attendance.h"

#include <algorithm>

namespace playvane {
namespace {

// The game and four sessions' worth. One who comes back to a label after that many others counts as
// new to it.
constexpr size_t kLabelsRemembered = 33;

// Counts a visit on `day` by one whose last was on `before`, or zero for never.
void CountVisit(Attendance::What what, uint32_t label, uint32_t day, uint32_t before, double change,
                PendingTallies& pending) {
  if (before == day) return;
  const bool played = what == Attendance::kPlayed;
  pending.Add({Tally::kPlay, 0, played ? kPlayPlayers : kPlayShifted, label, day}, change);
  if (before != 0) return pending.Add({Tally::kComeback, before, what, label, day}, change);
  pending.AddDated({Tally::kPlay, 0, played ? kPlayNewPlayers : kPlayNewlyShifted, label, day},
                   change);
}

void CountFavorite(uint32_t favorite, uint32_t label, uint32_t day, double change,
                   PendingTallies& pending) {
  if (favorite != 0) pending.Add({Tally::kFavorite, favorite, 0, label, day}, change);
}

}  // namespace

Attendance::Attendance(uint32_t first_day, uint32_t last_day, uint32_t shift_day)
    : seen_{{.played = {std::min(first_day, last_day), last_day},
             .shifted = {shift_day, shift_day}}} {}

Attendance::Seen& Attendance::Under(uint32_t label) {
  if (seen_.empty()) seen_.emplace_back();
  const auto found = std::ranges::find(seen_, label, &Seen::label);
  if (found != seen_.end()) return *found;
  if (seen_.size() < kLabelsRemembered) return seen_.emplace_back(Seen{.label = label});
  // Of those seen longest ago, the one that was new latest is likeliest to be a one-off.
  const auto staleness = [](const Seen& seen) {
    return std::pair(seen.played.last, ~seen.played.first);
  };
  const auto stalest = std::ranges::min_element(seen_.rbegin(), seen_.rend() - 1, {}, staleness);
  return *stalest = {.label = label};
}

void Attendance::Note(What what, uint32_t label, uint32_t day, uint32_t favorite,
                      PendingTallies& pending) {
  Seen& seen = Under(label);
  Days& days = seen.days(what);
  if (day <= days.last) return;
  CountVisit(what, label, day, days.last, 1, pending);
  days = {days.first != 0 ? days.first : day, day};
  if (what == kPlayed) CountFavorite(seen.favorite = favorite, label, day, 1, pending);
}

void Attendance::SetFavorite(uint32_t favorite, PendingTallies& pending) {
  const uint32_t day = last(kPlayed);
  for (Seen& seen : seen_) {
    if (day == 0 || seen.played.last != day || seen.favorite == favorite) continue;
    CountFavorite(seen.favorite, seen.label, day, -1, pending);
    CountFavorite(seen.favorite = favorite, seen.label, day, 1, pending);
  }
}

void Attendance::Absorb(const Attendance& guest, PendingTallies& pending) {
  for (const Seen& theirs : guest.seen_) {
    Seen& own = Under(theirs.label);
    if (theirs.played.last > own.played.last) own.favorite = theirs.favorite;
    if (theirs.played.last == own.played.last)
      CountFavorite(theirs.favorite, own.label, own.played.last, -1, pending);
    for (const What what : {kPlayed, kShifted}) {
      Days earlier = own.days(what);
      Days later = theirs.days(what);
      if (later.first < earlier.first) std::swap(earlier, later);
      if (earlier.first != 0) {
        CountVisit(what, own.label, later.first, 0, -1, pending);
        CountVisit(what, own.label, later.first,
                   earlier.last <= later.first ? earlier.last : earlier.first, 1, pending);
      }
      own.days(what) = {earlier.first != 0 ? earlier.first : later.first,
                        std::max(earlier.last, later.last)};
    }
  }
}

void Attendance::Follow(const Attendance& guest, uint32_t favorite, PendingTallies& pending) {
  for (const Seen& theirs : guest.seen_) {
    for (const What what : {kPlayed, kShifted})
      Note(what, theirs.label, theirs.days(what).last, favorite, pending);
  }
}

}  // namespace playvane
