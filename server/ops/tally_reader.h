#pragma once

#include <cstdint>
#include <limits>

#include "base/days.h"
#include "server/engine/tallies/tallies.h"
#include "server/games/time_span.h"
#include "storage/store.h"

namespace playvane {

// Reads one game's tallies, under one label or none, for some days or for all time.
struct TallyReader {
  // The same for each day that `span` touches.
  TallyReader During(const TimeSpan& span) const {
    return {store, game, label, DayOf(span.since_ms), DayOf(span.until_ms - 1)};
  }
  // The same for one period.
  TallyReader In(uint32_t period) const { return {store, game, label, period, period}; }
  TallyReader WholeGame() const { return {store, game, 0, first, last}; }
  bool dated() const { return first != 0; }

  TallyQuery Query(Tally kind) const { return {game, TallyKind(kind, label), first, last}; }
  // The largest first.
  Store::Rows<TallyRow> Sums(Tally kind, int most = std::numeric_limits<int>::max()) const {
    TallyQuery query = Query(kind);
    query.most = most;
    return store.Tallies(query);
  }
  // The same, of a kind whose `b` is not used.
  Store::Rows<TallyRow> Largest(Tally kind, int most) const {
    return dated() ? Sums(kind, most) : store.TopTallies(game, TallyKind(kind, label), most);
  }
  Store::Rows<TallyRow> ByPeriod(Tally kind) const { return store.TalliesByPeriod(Query(kind)); }

  Store& store;
  uint32_t game = 0;
  uint32_t label = 0;
  uint32_t first = 0;
  uint32_t last = 0;
};

}  // namespace playvane
