// The running totals behind a game's summary. They change in the same commit as the records that
// they count, so a summary reads a few rows however large the game is.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "storage/rows.h"

namespace playvane {

// What a tally's `a` and `b` stand for. These numbers are stored. Unless it says otherwise, a kind
// is kept for each day and for all time.
enum class Tally : uint8_t {
  kStanding = 0,         // From 1 to 3, which are added up, and a StandingCount. Not by day.
  kOutcome = 1,          // A ShiftKind, and an Outcome. kOpen counts every record that ever opened.
  kFlow = 2,             // The symbols of the old and the new favourite.
  kLocation = 3,         // The symbol of a location where an alarm was raised.
  kFavorite = 4,         // The symbol of a type. A day counts its own players.
  kDistraction = 5,      // The symbol of a distraction, and 0 for placed or 1 for taken.
  kUnmapped = 6,         // The symbol of a type.
  kUnknownPlot = 7,      // The symbol of a plot point that the story did not define.
  kLabel = 8,            // The symbol of a label, and a LabelCount. Not by day.
  kContent = 9,          // The symbol of an item, and 0 for shown or 1 for taken.
  kUnknownContent = 10,  // The symbol of an id that the definition did not have.
  // Zero and a PlayCount, or the symbol of a metric and a MetricCount.
  kPlay = 11,
  // Only by day: its players by the day on which they played before, and 0. Or, with 1, the same
  // for confirmed shifts. So the distinct players of any span of days can be worked out.
  kComeback = 12,
  kResult = 13,  // By experiment: see experiment_sums.h.
  kCohort = 14,  // By the day of enrolment: likewise.
  // The two halves of a shared player's Id. It counts their sessions, and not by day.
  kShared = 15,
  kConfirmedLocation = 16,   // As kLocation, for the alarms that were then confirmed.
  kUnknownDistraction = 17,  // As kUnknownContent.
  // A partition that has no player left of a deleted game. Not by day.
  kErased = 255,
};

enum StandingCount : uint8_t {
  kStandingPlayers = 0,
  kStandingActions = 1,
  kStandingSessions = 2,
  kStandingLiveSessions = 7,
  kStandingShifted = 8,
};
enum LabelCount : uint8_t { kLabelSessions = 0, kLabelActions = 1, kLabelLiveSessions = 2 };
enum PlayCount : uint8_t {
  kPlaySessions = 0,
  kPlayActions = 1,
  kPlayMs = 2,
  kPlayPlayers = 3,
  kPlayFirstVisits = 4,  // Players whose first day it was: in the game, or else under the label.
  kPlayShifted = 5,
  kPlayNewlyShifted = 6,
  // Only by day: the sums of kDistraction and kContent, which have rows for every item.
  kPlayPlaced = 7,
  kPlayTaken = 8,
  kPlayContentShown = 9,
  kPlayContentTaken = 10,
  // Only under a label: players who had it on their first day in the game.
  kPlayNewToGame = 11,
};
enum MetricCount : uint8_t { kMetricSum = 0, kMetricEvents = 1 };

// PostgreSQL keeps `a` and `b` as signed 32-bit numbers.
inline constexpr int kSharedIdBits = 31;

// Calls `add` with each label that a count goes under: zero, for the whole game, and then `labels`.
template <typename Labels, typename Add>
void ForGameAndLabels(const Labels& labels, Add add) {
  add(uint32_t{0});
  for (const uint32_t label : labels) add(label);
}

// A TallyRow's kind. Each label's symbol has its own set of tallies, and zero is the whole game's.
constexpr int TallyKind(Tally kind, uint32_t label) {
  return static_cast<int>(label << 8 | static_cast<uint32_t>(kind));
}

// One of a game's tallies.
struct TallyKey {
  Tally kind{};
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t label = 0;
  uint32_t period = 0;

  bool operator==(const TallyKey&) const = default;
};

// Adds up the changes of one commit.
class TallyChanges {
 public:
  void Add(uint32_t game, const TallyKey& key, double change) { AddRun(game, key, {&change, 1}); }
  // For the day in `key`, and for all time.
  void AddDated(uint32_t game, TallyKey key, double change) {
    Add(game, key, change);
    key.period = 0;
    Add(game, key, change);
  }
  // Changes the tallies from `first` on, whose `b` rise by one. Two runs must be the same or apart.
  void AddRun(uint32_t game, const TallyKey& first, std::span<const double> changes);
  // In order of key.
  void MoveTo(std::vector<TallyRow>& rows);

 private:
  // The game, kind, period, a and b.
  using Key = std::tuple<uint32_t, int, uint32_t, uint32_t, uint32_t>;

  absl::flat_hash_map<Key, absl::InlinedVector<double, 1>> changes_;
};

// The changes that one player has for their next checkpoint.
class PendingTallies {
 public:
  // These two are as in TallyChanges.
  void Add(const TallyKey& key, double change) { Put({key, /*dated=*/false, change}); }
  void AddDated(const TallyKey& key, double change) { Put({key, /*dated=*/true, change}); }
  void MoveTo(uint32_t game, TallyChanges& changes);

 private:
  struct Change {
    TallyKey key;
    bool dated;
    double amount;
  };

  void Put(const Change& change);

  std::vector<Change> changes_;
};

}  // namespace playvane
