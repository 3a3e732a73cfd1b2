#include "server/engine/tallies/attendance.h"

#include <algorithm>
#include <utility>

namespace playvane {
namespace {

// The game and four sessions' worth. One who comes back to a label after that many others counts as
// new to it.
constexpr size_t kLabelsRemembered = 33;

// Counts a visit on `day` by one whose last was on `before`, or zero for never.
void CountVisit(Attendance::What what, uint32_t label, uint32_t day, uint32_t before, double change,
                PendingTallies& pending) {
  const bool played = what == Attendance::kPlayed;
  pending.Add({Tally::kPlay, 0, played ? kPlayPlayers : kPlayShifted, label, day}, change);
  if (before != 0) return pending.Add({Tally::kComeback, before, what, label, day}, change);
  pending.AddDated({Tally::kPlay, 0, played ? kPlayFirstVisits : kPlayNewlyShifted, label, day},
                   change);
}

void CountVisits(Attendance::What what, uint32_t label, const DaySet& days, double change,
                 PendingTallies& pending) {
  uint32_t before = 0;
  for (const uint32_t day : days.Days())
    CountVisit(what, label, day, std::exchange(before, day), change, pending);
}

void CountFavorite(uint32_t favorite, uint32_t label, uint32_t day, double change,
                   PendingTallies& pending) {
  if (favorite != 0) pending.Add({Tally::kFavorite, favorite, 0, label, day}, change);
}

// Days before `from` are left as they were counted.
void CountFavorites(const FavoriteHistory& favorites, uint32_t from, uint32_t label,
                    const DaySet& days, double change, PendingTallies& pending) {
  for (const uint32_t day : days.Days()) {
    if (day >= from) CountFavorite(favorites.On(day), label, day, change, pending);
  }
}

}  // namespace

Attendance::Attendance(uint32_t first_day, uint32_t last_day, uint32_t shift_day)
    : seen_{{.played = DaySet::WithEnds(first_day, last_day),
             .shifted = DaySet::WithEnds(shift_day, shift_day)}} {}

const DaySet& Attendance::days(What what, uint32_t label) const {
  static const DaySet kNever;
  const auto found = std::ranges::find(seen_, label, &Seen::label);
  return found == seen_.end() ? kNever : found->days(what);
}

std::optional<bool> Attendance::Touches(What what, uint32_t label, DaySpan span) const {
  const std::optional<bool> touches = days(what, label).Touches(span);
  const bool may_have_forgotten = label != 0 && seen_.size() == kLabelsRemembered;
  return may_have_forgotten && !touches.value_or(false) ? std::nullopt : touches;
}

Attendance::Seen& Attendance::Under(uint32_t label) {
  if (seen_.empty()) seen_.emplace_back();
  const auto found = std::ranges::find(seen_, label, &Seen::label);
  if (found != seen_.end()) return *found;
  if (seen_.size() < kLabelsRemembered) return seen_.emplace_back(Seen{.label = label});
  // Of those seen longest ago, the one that was new latest is likeliest to be a one-off.
  const auto staleness = [](const Seen& seen) {
    return std::pair(seen.played.last(), ~seen.played.first());
  };
  const auto stalest = std::ranges::min_element(seen_.rbegin(), seen_.rend() - 1, {}, staleness);
  return *stalest = {.label = label};
}

void Attendance::CountIfNew(const Seen& seen, double change, PendingTallies& pending) const {
  const uint32_t day = days(kPlayed).first();
  if (seen.label != 0 && day != 0 && seen.played.first() == day)
    pending.AddDated({Tally::kPlay, 0, kPlayNewToGame, seen.label, day}, change);
}

void Attendance::Note(What what, uint32_t label, uint32_t day, uint32_t favorite,
                      PendingTallies& pending) {
  Seen& seen = Under(label);
  DaySet& days = seen.days(what);
  if (day <= days.last()) return;
  CountVisit(what, label, day, days.last(), 1, pending);
  days.Add(day);
  if (what != kPlayed) return;
  if (day == days.first()) CountIfNew(seen, 1, pending);
  if (label == 0) favorites_.Set(day, favorite);
  CountFavorite(favorites_.On(day), label, day, 1, pending);
}

void Attendance::SetFavorite(uint32_t favorite, PendingTallies& pending) {
  const uint32_t day = last(kPlayed);
  const uint32_t before = favorites_.On(day);
  if (day == 0 || before == favorite) return;
  favorites_.Set(day, favorite);
  for (const Seen& seen : seen_) {
    if (seen.played.last() != day) continue;
    CountFavorite(before, seen.label, day, -1, pending);
    CountFavorite(favorite, seen.label, day, 1, pending);
  }
}

FavoriteHistory Attendance::FavoritesWith(const Attendance& guest) const {
  const std::vector<uint32_t> own = days(kPlayed).Days();
  std::vector<uint32_t> all = guest.days(kPlayed).Days();
  all.insert(all.end(), own.begin(), own.end());
  std::ranges::sort(all);
  FavoriteHistory merged;
  for (const uint32_t day : all)
    merged.Set(day, (std::ranges::binary_search(own, day) ? *this : guest).favorites_.On(day));
  merged.DoubtBefore(std::max(favorites_.known_from(), guest.favorites_.known_from()));
  return merged;
}

void Attendance::Absorb(const Attendance& guest, PendingTallies& pending) {
  const FavoriteHistory before = std::exchange(favorites_, FavoritesWith(guest));
  const uint32_t from = favorites_.known_from();
  for (const Seen& own : seen_) CountIfNew(own, -1, pending);
  for (const Seen& theirs : guest.seen_) guest.CountIfNew(theirs, -1, pending);
  for (const Seen& theirs : guest.seen_) {
    Seen& own = Under(theirs.label);
    CountFavorites(before, from, own.label, own.played, -1, pending);
    CountFavorites(guest.favorites_, from, own.label, theirs.played, -1, pending);
    for (const What what : {kPlayed, kShifted}) {
      DaySet& days = own.days(what);
      if (days.last() == 0) {
        days = theirs.days(what);
      } else if (theirs.days(what).last() != 0) {
        CountVisits(what, own.label, days, -1, pending);
        CountVisits(what, own.label, theirs.days(what), -1, pending);
        days = DaySet::Union(days, theirs.days(what));
        CountVisits(what, own.label, days, 1, pending);
      }
    }
    CountFavorites(favorites_, from, own.label, own.played, 1, pending);
  }
  for (const Seen& own : seen_) CountIfNew(own, 1, pending);
}

void Attendance::Follow(const Attendance& guest, uint32_t favorite, PendingTallies& pending) {
  for (const Seen& theirs : guest.seen_) {
    for (const What what : {kPlayed, kShifted})
      Note(what, theirs.label, theirs.days(what).last(), favorite, pending);
  }
}

}  // namespace playvane
