// The running totals behind a game's summary. They change in the same commit as the records that
// they count, so a summary reads a few rows however large the game is.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "storage/rows.h"

namespace playvane {

// What a tally's `a` and `b` stand for. These numbers are stored.
enum class Tally : uint8_t {
  kGroup = 0,            // A v1::Group, and a Moment.
  kOutcome = 1,          // A ShiftKind, and an Outcome. kOpen counts every record that ever opened.
  kFlow = 2,             // The symbols of the old and the new favourite.
  kLocation = 3,         // The symbol of a location where an alarm was raised.
  kFavorite = 4,         // The symbol of a type.
  kDistraction = 5,      // The symbol of a distraction, and 0 for placed or 1 for taken.
  kUnmapped = 6,         // The symbol of a type.
  kUnknownPlot = 7,      // The symbol of a plot point that the story did not define.
  kLabel = 8,            // The symbol of a label, and a LabelCount.
  kContent = 9,          // The symbol of an item, and 0 for shown or 1 for taken.
  kUnknownContent = 10,  // The symbol of an id that the definition did not have.
};

enum LabelCount : uint8_t { kLabelSessions = 0, kLabelActions = 1, kLabelLiveSessions = 2 };

// Calls `add` with each label that a count goes under: zero, for the whole game, and then `labels`.
template <typename Labels, typename Add>
void ForGameAndLabels(const Labels& labels, Add add) {
  add(uint32_t{0});
  for (const uint32_t label : labels) add(label);
}

inline constexpr int kEveryTally = std::numeric_limits<int>::max();

// A TallyRow's kind. Each label's symbol has its own set of tallies, and zero is the whole game's.
constexpr int TallyKind(Tally kind, uint32_t label) {
  return static_cast<int>(label << 8 | static_cast<uint32_t>(kind));
}

// Sums over a group's players, from which its estimates and their intervals follow.
enum class Moment : uint8_t {
  kPlayers,
  kActions,
  kSessions,
  kActionsSquared,
  kSessionsSquared,
  kActionsTimesSessions,
  kReturned,
  kLiveSessions,
};
inline constexpr size_t kMoments = 8;

// Adds up the changes of one commit.
class TallyChanges {
 public:
  void Add(uint32_t game, Tally kind, uint32_t a, uint32_t b, double change, uint32_t label = 0) {
    changes_[{game, TallyKind(kind, label), a, b}] += change;
  }
  void MoveTo(std::vector<TallyRow>& rows) {
    for (const auto& [key, change] : changes_) {
      const auto [game, kind, a, b] = key;
      if (change != 0) rows.push_back({game, kind, a, b, change});
    }
    changes_.clear();
  }

 private:
  std::map<std::tuple<uint32_t, int, uint32_t, uint32_t>, double> changes_;
};

}  // namespace playvane
