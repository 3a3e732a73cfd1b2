#include "storage/postgres_lists.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "storage/sql_rows.h"

namespace playvane {
namespace {

// Every part is a constant. What the caller sent travels only as parameters.
struct ListQuery {
  const char* table;
  const char* time;
  const char* id;
  const char* columns;
  // The list is the union of these ranges, for each pair of values `one` and `two`.
  std::vector<std::string> ranges;
  const char* tester_filter = NO_TEST_PLAYER("player");
  const char* session = nullptr;  // The column that labels go by.
};

constexpr const char* kOfGame = "game = $1";
constexpr const char* kOfPlayer = "partition = $9 >> 48 AND player = $9";

void QueueList(PostgresConnection& db, const Page& page, const ListQuery& query,
               const std::vector<int>& ones = {0}, const std::vector<int>& twos = {0}) {
  const std::string place = absl::StrCat(query.time, ", ", query.id);
  const char* direction = page.newest_first ? " DESC" : "";
  const std::string order =
      absl::StrCat(" ORDER BY ", query.time, direction, ", ", query.id, direction, " LIMIT $6");
  std::string filter = absl::StrCat(" AND (", place, ") > ($2, $3) AND (", place, ") < ($4, $5)");
  if (!page.include_test && page.player == 0)
    absl::StrAppend(&filter, " AND ", query.tester_filter);
  if (page.label != 0 && query.session != nullptr) {
    absl::StrAppend(&filter, " AND EXISTS (SELECT FROM session_labels l WHERE l.label = $11 AND ",
                    "(l.partition, l.session) = (r.partition, r.", query.session, ") OFFSET 0)");
  }
  const std::string ranges =
      absl::StrJoin(query.ranges, " UNION ", [&](std::string* out, const std::string& range) {
        absl::StrAppend(out, "(SELECT * FROM ", query.table, " r WHERE ", range, filter, order,
                        ")");
      });
  db.Queue(absl::StrCat("SELECT ", place, ", ", query.columns,
                        " FROM (SELECT r.* FROM unnest($7) one, unnest($8) two, LATERAL (", ranges,
                        ") r", order, ") r ORDER BY 1", direction, ", 2", direction),
           page.game, page.low.time_ms, page.low.id, page.high.time_ms, page.high.id, page.size,
           ArrayOf(ones), ArrayOf(twos), page.player, page.type, page.label);
}

}  // namespace

void QueuePlayerList(PostgresConnection& db, const Page& page) {
  QueueList(
      db, page,
      {"player_rows",
       "first_ms",
       "id",
       NAME_OF("id") ", NULL, " PLAYER_COLUMNS,
       {absl::StrCat(kOfGame, " AND phase = one", page.type.empty() ? "" : " AND favorite = $10")},
       NO_TEST_PLAYER("id")},
      PhasesOf(page));
}

void QueueSessionList(PostgresConnection& db, const Page& page) {
  QueueList(db, page,
            {.table = "session_rows",
             .time = "start_ms",
             .id = "id",
             .columns = NAME_OF("player") ", " NAME_OF("id") ", " SESSION_COLUMNS,
             .ranges = {absl::StrCat(page.player == 0 ? kOfGame : "player = $9",
                                     " AND status = one AND phase = two")},
             .session = "id"},
            StatusesOf(page), PhasesOf(page));
}

void QueueShiftList(PostgresConnection& db, const Page& page) {
  const std::string range =
      absl::StrCat(page.player == 0 ? kOfGame : kOfPlayer, " AND kind = one AND outcome = two");
  QueueList(db, page,
            {.table = "shift_rows",
             .time = "alarm_ms",
             .id = "cursor",
             .columns = NAME_OF("player") ", " NAME_OF("session") ", " SHIFT_COLUMNS,
             .ranges = page.type.empty() ? std::vector{range}
                                         : std::vector{range + " AND from_type = $10",
                                                       range + " AND to_type = $10"},
             .session = "session"},
            KindsOf(page), OutcomesOf(page));
}

void QueueStoryList(PostgresConnection& db, const Page& page) {
  QueueList(db, page,
            {"story_rows",
             "end_ms",
             "cursor",
             NAME_OF("player") ", NULL, " STORY_COLUMNS,
             {page.player == 0 ? kOfGame : kOfPlayer}});
}

}  // namespace playvane
