// What SQLite and PostgreSQL have in common: the columns of each table, and how to read them.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "base/try.h"
#include "storage/store.h"

namespace playvane {

// PartitionOf and SerialOf, to follow an id in SQL.
#define ID_PARTITION " >> 48"
#define ID_SERIAL " & 0xffffffffffff"
// To follow a partition: its id with serial number zero.
#define PARTITION_ID " << 48"
static_assert(kSerialBits == 48);

#define PLAYER_COLUMNS                                                                       \
  "id, game, key_high, key_low, journal_position, phase, action_count, favorite, first_ms, " \
  "state, test, last_day, shift_day"
#define SESSION_COLUMNS                                                                   \
  "id, player, game, key, status, phase, next_seq, event_count, action_count, start_ms, " \
  "last_event_ms, state, test"
#define SHIFT_COLUMNS                                                                         \
  "player, number, game, session, seq, action_index, alarm_ms, from_type, outcome, to_type, " \
  "distractions, end_ms, kind, location, evidence, test, end_index, seed, interruption"
#define MANIFEST_COLUMNS "game, position, data, time_ms"
#define STORY_COLUMNS "player, number, game, end_ms, data, test"
// A tombstone, as a player's row.
#define BARRED_COLUMNS "0, game, key_high, key_low, 0, 0, 0, '', time_ms, '', 0, 0, 0"
#define LABEL_COLUMNS "session, label, game, test, status, phase, start_ms"
// What shift_labels copies from shift_rows.
#define SHIFT_LABEL_COLUMNS \
  "player, number, game, test, kind, outcome, from_type, to_type, alarm_ms, cursor"
#define OPEN_MANIFESTS "SELECT " MANIFEST_COLUMNS ", 0, partition FROM open_manifests "
#define ERAS "SELECT id, after_cursor FROM eras ORDER BY id"
#define EDITION_SELECT                                                                        \
  "SELECT g.game, number, id, record, e.profile_version, coalesce(profile, '') FROM games g " \
  "CROSS JOIN editions e LEFT JOIN profiles p ON p.game = e.game AND "                        \
  "p.profile_version = e.profile_version WHERE e.game = g.game "
#define GAME_MARKS                                                                            \
  "SELECT game, (SELECT max(number) FROM editions WHERE game = g.game), "                     \
  "(SELECT max(number) FROM symbols WHERE game = g.game) FROM games g WHERE $1 IN (0, game) " \
  "ORDER BY game"
// The steps of Store::PurgeGame, which runs the first that deletes anything. A row goes before
// those that it refers to, so the store passes its checks all along. Each names $2, since a
// statement must use all of its parameters.
#define PURGE_STEP(table, key, rest)                                                   \
  "DELETE FROM " table " WHERE game = $1 AND (" key ") IN (SELECT " key " FROM " table \
  " WHERE game = $1 AND $2 >= 0 " rest ") RETURNING 1"
inline constexpr std::array kGamePurge = {
    PURGE_STEP("manifests", "cursor", "LIMIT 200"),
    PURGE_STEP("drop_marks", "feed", ""),
    PURGE_STEP("tallies", "kind, period, a, b", "AND kind != $2 LIMIT 5000"),
    PURGE_STEP("editions", "number", "ORDER BY number DESC LIMIT 50 OFFSET 1"),
    PURGE_STEP("profiles", "profile_version", "LIMIT 50"),
    PURGE_STEP("symbols", "number", "ORDER BY number DESC LIMIT 5000")};
#define SYMBOLS_AFTER \
  "SELECT game, number, kind, text FROM symbols WHERE game = $1 AND number > $2 ORDER BY number"
// These take a TallyQuery's fields, in order.
#define TALLIES_ASKED_FOR \
  " FROM tallies WHERE game = $1 AND kind = $2 AND period BETWEEN $3 AND $4 AND a >= $5 "
#define SUMMED_TALLIES                                   \
  "SELECT $1, $2, a, b, sum(value), 0" TALLIES_ASKED_FOR \
  "GROUP BY a, b HAVING sum(value) != 0 ORDER BY 5 DESC, a, b LIMIT $6"

void ReadRow(auto& in, SymbolRow& row) { in.Read(row.game, row.number, row.kind, row.text); }
void ReadRow(auto& in, EditionRow& row) {
  in.Read(row.game, row.number, row.game_id, row.record, row.profile_version, row.profile);
}
void ReadRow(auto& in, GameMark& row) { in.Read(row.game, row.edition, row.symbol); }
void ReadRow(auto& in, NameRow& row) { in.Read(row.id, row.text); }
void ReadRow(auto& in, TallyRow& row) {
  in.Read(row.game, row.kind, row.a, row.b, row.value, row.period);
}
void ReadRow(auto& in, ManifestRow& row) {
  in.Read(row.game, row.position, row.data, row.time_ms, row.cursor, row.partition);
}
void ReadRow(auto& in, EraRow& row) { in.Read(row.id, row.after); }
void ReadRow(auto& in, int64_t& number) { in.Read(number); }
void ReadRow(auto& in, std::string& text) { in.Read(text); }
void ReadRow(auto& in, KeyRow& row) { in.Read(row.id, row.hash, row.record); }
void ReadRow(auto& in, TombstoneRow& row) {
  in.Read(row.key.high, row.key.low, row.game, row.time_ms, row.bars);
}
void ReadRow(auto& in, PlayerRow& row) {
  in.Read(row.id, row.game, row.key.high, row.key.low, row.journal_position, row.phase,
          row.action_count, row.favorite, row.first_ms, row.state, row.test, row.last_day,
          row.shift_day);
}
void ReadRow(auto& in, SessionRow& row) {
  in.Read(row.id, row.player, row.game, row.key, row.status, row.phase, row.next_seq,
          row.event_count, row.action_count, row.start_ms, row.last_event_ms, row.state, row.test);
}
void ReadRow(auto& in, ChunkRow& row) {
  in.Read(row.session, row.first_seq, row.first_order, row.data);
}
void ReadRow(auto& in, ShiftRow& row) {
  in.Read(row.player, row.number, row.game, row.session, row.seq, row.action_index, row.alarm_ms,
          row.from_type, row.outcome, row.to_type, row.distractions, row.end_ms, row.kind,
          row.location, row.evidence, row.test, row.end_index, row.seed, row.interruption);
}
void ReadRow(auto& in, StoryRow& row) {
  in.Read(row.player, row.number, row.game, row.end_ms, row.data, row.test);
}
template <typename Row>
void ReadRow(auto& in, Listed<Row>& listed) {
  in.Read(listed.place.time_ms, listed.place.id, listed.player_id, listed.session_id);
  ReadRow(in, listed.row);
}

template <typename Row>
Store::MaybeRow<Row> First(Store::Rows<Row> rows) {
  PV_TRY(rows.status());
  return rows->empty() ? std::nullopt : std::optional(std::move(rows->front()));
}

// Zero if there is none.
inline absl::StatusOr<int64_t> FirstNumber(Store::Rows<int64_t> rows) {
  PV_ASSIGN(const std::optional<int64_t> number, First(std::move(rows)));
  return number.value_or(0);
}

// The values of a manifest's `swept` that lack `what`: swept for the other thing, or for nothing.
constexpr std::array<int, 2> NotSweptFor(Retained what) {
  return {static_cast<int>(what == Retained::kEvents ? Retained::kModels : Retained::kEvents), 0};
}

}  // namespace playvane
