// The queries behind Store's lists. Each reads one index range for every combination of the values
// asked for, and merges them, so a rare value costs no more than a common one.
#pragma once

#include "storage/postgres_connection.h"
#include "storage/store.h"

namespace playvane {

// The raw id that a column of the row `r` stands for.
#define NAME_OF(column) \
  "(SELECT text FROM names WHERE (partition, id) = (r.partition, r." column "))"
#define NO_TEST_PLAYER(column)                                                                    \
  "NOT EXISTS (SELECT FROM test_players WHERE (partition, test_player) = (r.partition, r." column \
  ") OFFSET 0)"

void QueuePlayerList(PostgresConnection& db, const Page& page);
void QueueSessionList(PostgresConnection& db, const Page& page);
void QueueShiftList(PostgresConnection& db, const Page& page);
void QueueStoryList(PostgresConnection& db, const Page& page);

}  // namespace playvane
