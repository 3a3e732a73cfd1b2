// The columns of each table, and how to read them.
#pragma once

#include <vector>

#include "storage/rows.h"
#include "storage/sqlite_connection.h"

namespace playvane {

#define PLAYER_COLUMNS \
  "id, game, key_high, key_low, journal_position, phase, action_count, favorite, first_ms, state"
#define SESSION_COLUMNS                                                                   \
  "id, player, game, key, status, phase, next_seq, event_count, action_count, start_ms, " \
  "last_event_ms, state"
#define SHIFT_COLUMNS                                                                         \
  "player, number, game, session, seq, action_index, alarm_ms, from_type, outcome, to_type, " \
  "distractions, end_ms, kind, location, evidence"
#define MANIFEST_COLUMNS "game, position, data, time_ms"
#define NOT_A_TEST(player) player " NOT IN (SELECT test_player FROM test_players)"
#define STORY_COLUMNS "player, number, game, end_ms, data"
#define LISTED_SHIFTS                                         \
  "p.text, n.text, " SHIFT_COLUMNS                            \
  " FROM shift_rows "                                         \
  "CROSS JOIN names p ON p.serial = player & 0xffffffffffff " \
  "CROSS JOIN names n ON n.serial = session & 0xffffffffffff "
#define EDITION_SELECT                                                                        \
  "SELECT g.game, number, id, record, e.profile_version, coalesce(profile, '') FROM games g " \
  "CROSS JOIN editions e ON e.game = g.game "                                                 \
  "LEFT JOIN profiles p ON p.game = g.game AND p.profile_version = e.profile_version "

inline void ReadRow(SqliteRow& in, SymbolRow& row) {
  in.Read(row.game, row.number, row.kind, row.text);
}
inline void ReadRow(SqliteRow& in, EditionRow& row) {
  in.Read(row.game, row.number, row.game_id, row.record, row.profile_version, row.profile);
}
inline void ReadRow(SqliteRow& in, NameRow& row) { in.Read(row.serial, row.text); }
inline void ReadRow(SqliteRow& in, TallyRow& row) {
  in.Read(row.game, row.kind, row.a, row.b, row.value);
}
inline void ReadRow(SqliteRow& in, ManifestRow& row) {
  in.Read(row.game, row.position, row.data, row.time_ms);
}
inline void ReadRow(SqliteRow& in, int64_t& number) { in.Read(number); }
inline void ReadRow(SqliteRow& in, KeyRow& row) { in.Read(row.id, row.hash, row.record); }
inline void ReadRow(SqliteRow& in, TombstoneRow& row) {
  in.Read(row.key.high, row.key.low, row.game, row.time_ms, row.bars);
}
inline void ReadRow(SqliteRow& in, PlayerRow& row) {
  in.Read(row.id, row.game, row.key.high, row.key.low, row.journal_position, row.phase,
          row.action_count, row.favorite, row.first_ms, row.state);
}
inline void ReadRow(SqliteRow& in, SessionRow& row) {
  in.Read(row.id, row.player, row.game, row.key, row.status, row.phase, row.next_seq,
          row.event_count, row.action_count, row.start_ms, row.last_event_ms, row.state);
}
inline void ReadRow(SqliteRow& in, ChunkRow& row) {
  in.Read(row.session, row.first_seq, row.first_order, row.data);
}
inline void ReadRow(SqliteRow& in, ShiftRow& row) {
  in.Read(row.player, row.number, row.game, row.session, row.seq, row.action_index, row.alarm_ms,
          row.from_type, row.outcome, row.to_type, row.distractions, row.end_ms, row.kind,
          row.location, row.evidence);
}
inline void ReadRow(SqliteRow& in, StoryRow& row) {
  in.Read(row.player, row.number, row.game, row.end_ms, row.data);
}
template <typename Row>
void ReadRow(SqliteRow& in, Listed<Row>& listed) {
  in.Read(listed.place.time_ms, listed.place.id, listed.player_id, listed.session_id);
  ReadRow(in, listed.row);
}

// Adds a query's rows to `rows`.
template <typename Row, typename... Parameters>
absl::Status Collect(SqliteConnection& db, std::vector<Row>& rows, const char* sql,
                     const Parameters&... parameters) {
  const auto add = [&](SqliteRow& in) {
    ReadRow(in, rows.emplace_back());
    return absl::OkStatus();
  };
  return db.Query(sql, add, parameters...);
}

}  // namespace playvane
