#include "storage/sqlite_lists.h"

#include <algorithm>
#include <array>

#include "absl/cleanup/cleanup.h"
#include "storage/sqlite_rows.h"
#include "storage/try.h"

namespace playvane {
namespace {

// A query for one range, oldest first and newest first. Its parameters are the game, the two
// places, the size, two values of columns, the player, the type, the label, and whether to
// include test players.
using RangeQuery = std::array<const char*, 2>;

#define RANGE_IN(select, condition, time, id, order)                        \
  "SELECT " time ", " id ", " select "WHERE " condition " AND " time        \
  " BETWEEN ?2 AND ?4 AND (" time ", " id ") > (?2, ?3) AND (" time ", " id \
  ") < (?4, ?5) ORDER BY " time order ", " id order " LIMIT ?6"
#define RANGE(select, condition, time, id) \
  { RANGE_IN(select, condition, time, id, ""), RANGE_IN(select, condition, time, id, " DESC") }

#define WANTED(player) " AND (?12 = 1 OR " NOT_A_TEST(player) ")"
#define LABELLED(id)                                                              \
  " AND (?11 = 0 OR EXISTS (SELECT 1 FROM session_labels l WHERE l.session = " id \
  " AND label = ?11))"

#define PLAYERS(condition)                                                         \
  RANGE("n.text, '', " PLAYER_COLUMNS                                              \
        " FROM player_rows CROSS JOIN names n ON n.serial = id & 0xffffffffffff ", \
        "game = ?1 AND phase = ?7" condition WANTED("id"), "first_ms", "id")
#define SESSIONS(condition)                                                                      \
  RANGE("p.text, n.text, " SESSION_COLUMNS                                                       \
        " FROM session_rows CROSS JOIN names p ON p.serial = player & 0xffffffffffff "           \
        "CROSS JOIN names n ON n.serial = id & 0xffffffffffff ",                                 \
        condition " AND status = ?7 AND phase = ?8" WANTED("player") LABELLED("id"), "start_ms", \
        "id")
#define SHIFTS(condition)                                            \
  RANGE(LISTED_SHIFTS,                                               \
        condition " AND kind = ?7 AND outcome = ?8" WANTED("player") \
            LABELLED("shift_rows.session"),                          \
        "alarm_ms", "cursor")
#define STORIES(condition)                                                            \
  RANGE("p.text, '', " STORY_COLUMNS                                                  \
        " FROM story_rows CROSS JOIN names p ON p.serial = player & 0xffffffffffff ", \
        condition WANTED("player"), "end_ms", "cursor")

constexpr RangeQuery kAllStories = STORIES("game = ?1");
constexpr RangeQuery kStoriesOfPlayer = STORIES("player = ?9");
constexpr RangeQuery kAllPlayers = PLAYERS("");
constexpr RangeQuery kPlayersFavoring = PLAYERS(" AND favorite = ?10");
constexpr RangeQuery kAllSessions = SESSIONS("game = ?1");
constexpr RangeQuery kSessionsOfPlayer = SESSIONS("player = ?9");
constexpr RangeQuery kAllShifts = SHIFTS("game = ?1");
constexpr RangeQuery kShiftsOfPlayer = SHIFTS("player = ?9 AND ?10 IN ('', from_type, to_type)");
constexpr RangeQuery kShiftsFrom = SHIFTS("game = ?1 AND from_type = ?10");
constexpr RangeQuery kShiftsTo = SHIFTS("game = ?1 AND to_type = ?10");

template <typename Row>
absl::Status MergeRanges(SqliteConnection& db, const Page& page,
                         const std::vector<RangeQuery>& queries, const std::vector<int>& firsts,
                         const std::vector<int>& seconds, std::vector<Listed<Row>>& rows) {
  // One snapshot, or a row that moved between ranges could be missed.
  PV_TRY(db.Run("BEGIN"));
  const absl::Cleanup end = [&] { db.Run("ROLLBACK").IgnoreError(); };
  Place low = page.low;
  Place high = page.high;
  for (const RangeQuery& query : queries) {
    for (const int first : firsts) {
      for (const int second : seconds) {
        // SQLite refuses to bind a parameter past a statement's last, which is harmless here.
        PV_TRY(Collect(db, rows, query[page.newest_first], page.game, low.time_ms, low.id,
                       high.time_ms, high.id, page.size, first, second, page.player, page.type,
                       page.label, page.include_test || page.player != 0));
        std::ranges::sort(rows, [&](const auto& a, const auto& b) {
          return page.newest_first ? b.place < a.place : a.place < b.place;
        });
        const auto same = [](const auto& a, const auto& b) { return a.place == b.place; };
        rows.erase(std::unique(rows.begin(), rows.end(), same), rows.end());
        if (std::ssize(rows) < page.size) continue;
        rows.resize(page.size);
        (page.newest_first ? low : high) = rows.back().place;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ListPlayerRows(SqliteConnection& db, const Page& page,
                            std::vector<Listed<PlayerRow>>& rows) {
  return MergeRanges(db, page, {page.type.empty() ? kAllPlayers : kPlayersFavoring}, PhasesOf(page),
                     {0}, rows);
}

absl::Status ListSessionRows(SqliteConnection& db, const Page& page,
                             std::vector<Listed<SessionRow>>& rows) {
  return MergeRanges(db, page, {page.player == 0 ? kAllSessions : kSessionsOfPlayer},
                     StatusesOf(page), PhasesOf(page), rows);
}

absl::Status ListStoryRows(SqliteConnection& db, const Page& page,
                           std::vector<Listed<StoryRow>>& rows) {
  return MergeRanges(db, page, {page.player == 0 ? kAllStories : kStoriesOfPlayer}, {0}, {0}, rows);
}

absl::Status ListShiftRows(SqliteConnection& db, const Page& page,
                           std::vector<Listed<ShiftRow>>& rows) {
  std::vector<RangeQuery> queries = {kShiftsFrom, kShiftsTo};
  if (page.player != 0 || page.type.empty())
    queries = {page.player != 0 ? kShiftsOfPlayer : kAllShifts};
  return MergeRanges(db, page, queries, KindsOf(page), OutcomesOf(page), rows);
}

}  // namespace playvane
