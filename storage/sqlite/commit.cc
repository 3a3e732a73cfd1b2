#include "storage/sqlite/commit.h"

#include <array>

#include "base/try.h"
#include "storage/sql_rows.h"

namespace playvane {
namespace {

absl::Status WriteRecords(SqliteConnection& db, const Commit& commit) {
  // The table only ever grows at its end, or SQLite would leave copies of names behind as it moves
  // rows between pages. So zeros keep the place of a name that a later commit brings.
  for (const NameRow& row : commit.names) {
    PV_TRY(db.Run("INSERT INTO names VALUES (?, ?2) ON CONFLICT DO UPDATE SET text = ?2",
                  SerialOf(row.id), row.deferred ? std::string(row.text.size(), '\0') : row.text));
  }
  for (const SymbolRow& row : commit.symbols) {
    PV_TRY(db.Run("INSERT INTO symbols VALUES (?, ?, ?, ?)", row.game, row.number, row.kind,
                  row.text));
  }
  for (const EditionRow& row : commit.editions) {
    PV_TRY(db.Run(
        "INSERT INTO games (game, id) VALUES (?, ?2) ON CONFLICT (game) DO UPDATE SET id = ?2",
        row.game, row.game_id));
    PV_TRY(db.Run("INSERT INTO editions VALUES (?, ?, ?, ?)", row.game, row.number,
                  Blob{row.record}, row.profile_version));
    if (row.profile.empty()) continue;
    PV_TRY(db.Run("INSERT INTO profiles VALUES (?, ?, ?)", row.game, row.profile_version,
                  Blob{row.profile}));
  }
  for (const StoryRow& row : commit.stories) {
    // A player whose model was lost to damage may number a story again.
    PV_TRY(db.Run("INSERT OR REPLACE INTO story_rows (" STORY_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?)",
                  row.player, row.number, row.game, row.end_ms, Blob{row.data}, row.test));
  }
  if (commit.trusted_time_ms != 0) {
    PV_TRY(db.Run("UPDATE progress SET trusted_time_ms = ?", commit.trusted_time_ms));
  }
  for (const KeyRow& row : commit.keys) {
    PV_TRY(
        db.Run("INSERT INTO api_keys VALUES (?, ?, ?3) ON CONFLICT (id) DO UPDATE SET record = ?3",
               row.id, Blob{row.hash}, Blob{row.record}));
  }
  for (const TallyRow& row : commit.tallies) {
    PV_TRY(
        db.Run("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?6) "
               "ON CONFLICT DO UPDATE SET value = value + ?6",
               row.game, row.kind, row.period, row.a, row.b, row.value));
  }
  return absl::OkStatus();
}

absl::Status WriteCheckpoint(SqliteConnection& db, const Commit& commit) {
  // Setting an indexed column rewrites its index entries even if it is unchanged, as it mostly is.
  for (const PlayerRow& row : commit.players) {
    PV_TRY(
        db.Run("UPDATE player_rows SET journal_position = ?, action_count = ?, state = ?, "
               "last_day = ?, shift_day = ? WHERE id = ? AND phase = ? AND favorite = ?",
               row.journal_position, row.action_count, Blob{row.state}, row.last_day, row.shift_day,
               row.id, row.phase, row.favorite));
    if (db.changes() > 0) continue;
    PV_TRY(db.Run(
        "INSERT INTO player_rows VALUES (?, ?, ?, ?, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) "
        "ON CONFLICT (id) DO UPDATE SET journal_position = ?5, phase = ?6, "
        "action_count = ?7, favorite = ?8, state = ?10, last_day = ?12, shift_day = ?13",
        row.id, row.game, row.key.high, row.key.low, row.journal_position, row.phase,
        row.action_count, row.favorite, row.first_ms, Blob{row.state}, row.test, row.last_day,
        row.shift_day));
  }
  for (const SessionRow& row : commit.sessions) {
    PV_TRY(
        db.Run("UPDATE session_rows SET next_seq = ?, event_count = ?, action_count = ?, "
               "last_event_ms = ?, state = ? WHERE id = ? AND status = ? AND phase = ?",
               row.next_seq, row.event_count, row.action_count, row.last_event_ms, Blob{row.state},
               row.id, row.status, row.phase));
    if (db.changes() > 0) continue;
    PV_TRY(db.Run(
        "INSERT INTO session_rows VALUES (?, ?, ?, ?, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) "
        "ON CONFLICT (id) DO UPDATE SET status = ?5, phase = ?6, next_seq = ?7, "
        "event_count = ?8, action_count = ?9, last_event_ms = ?11, state = ?12",
        row.id, row.player, row.game, row.key, row.status, row.phase, row.next_seq, row.event_count,
        row.action_count, row.start_ms, row.last_event_ms, Blob{row.state}, row.test));
  }
  for (const LabelRow& row : commit.labels) {
    PV_TRY(db.Run("INSERT OR REPLACE INTO session_labels VALUES (?, ?, ?, ?, ?, ?, ?)", row.session,
                  row.label, row.game, row.test, row.status, row.phase, row.start_ms));
  }
  for (const ManifestRow& row : commit.open_manifests) {
    PV_TRY(db.Run("INSERT OR REPLACE INTO open_manifests VALUES (?, ?, ?, ?, ?)", row.partition,
                  row.game, row.position, Blob{row.data}, row.time_ms));
  }
  for (const ChunkRow& row : commit.chunks) {
    PV_TRY(db.Run("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?)", row.session, row.first_seq,
                  row.first_order, Blob{row.data}));
  }
  return absl::OkStatus();
}

absl::Status WriteShift(SqliteConnection& db, const ShiftRow& row, int64_t version) {
  PV_TRY(db.Run(
      "INSERT INTO shift_rows (" SHIFT_COLUMNS
      ", version) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20) "
      "ON CONFLICT DO UPDATE SET outcome = ?9, to_type = ?10, distractions = ?11, "
      "end_ms = ?12, end_index = ?17, interruption = ?19, version = ?20",
      row.player, row.number, row.game, row.session, row.seq, row.action_index, row.alarm_ms,
      row.from_type, row.outcome, row.to_type, row.distractions, row.end_ms, row.kind, row.location,
      Blob{row.evidence}, row.test, row.end_index, row.seed, row.interruption, version));
  if (row.outcome != 0) {
    return db.Run(
        "UPDATE shift_labels SET outcome = ?, to_type = ? WHERE player = ? AND number = ?",
        row.outcome, row.to_type, row.player, row.number);
  }
  for (const uint32_t label : row.labels) {
    PV_TRY(db.Run("INSERT OR REPLACE INTO shift_labels SELECT ?, " SHIFT_LABEL_COLUMNS
                  " FROM shift_rows WHERE player = ? AND number = ?",
                  label, row.player, row.number));
  }
  return absl::OkStatus();
}

// The rows that cursors follow.
absl::Status WriteNumbered(SqliteConnection& db, const Commit& commit, const EraRow& era) {
  if (commit.shifts.empty() && commit.closed_manifests.empty()) return absl::OkStatus();
  PV_ASSIGN(int64_t cursor, db.Scalar("SELECT last_cursor FROM progress"));
  if (cursor == era.after)
    PV_TRY(db.Run("INSERT OR IGNORE INTO eras VALUES (?, ?)", era.id, era.after));
  for (const ShiftRow& row : commit.withdrawn_shifts) {
    PV_TRY(
        db.Run("DELETE FROM shift_rows WHERE player = ? AND number = ?", row.player, row.number));
    PV_TRY(
        db.Run("DELETE FROM shift_labels WHERE player = ? AND number = ?", row.player, row.number));
  }
  for (const ShiftRow& row : commit.shifts) PV_TRY(WriteShift(db, row, ++cursor));
  for (const ManifestRow& row : commit.closed_manifests) {
    PV_TRY(db.Run("DELETE FROM open_manifests WHERE partition = ? AND game = ?", row.partition,
                  row.game));
    PV_TRY(db.Run("INSERT INTO manifests (" MANIFEST_COLUMNS ", cursor) VALUES (?, ?, ?, ?, ?)",
                  row.game, row.position, Blob{row.data}, row.time_ms, ++cursor));
  }
  return db.Run("UPDATE progress SET last_cursor = ?", cursor);
}

absl::Status MarkTestPlayers(SqliteConnection& db, const Commit& commit) {
  static constexpr std::array kMarking = {"UPDATE player_rows SET test = 1 WHERE id = ?",
                                          "UPDATE session_rows SET test = 1 WHERE player = ?",
                                          "UPDATE session_labels SET test = 1 WHERE session IN "
                                          "(SELECT id FROM session_rows WHERE player = ?)",
                                          "UPDATE shift_rows SET test = 1 WHERE player = ?",
                                          "UPDATE shift_labels SET test = 1 WHERE player = ?",
                                          "UPDATE story_rows SET test = 1 WHERE player = ?"};
  for (const Id player : commit.test_players) {
    for (const char* statement : kMarking) PV_TRY(db.Run(statement, player));
  }
  return absl::OkStatus();
}

#define KEEP_HIGHER_MARK " ON CONFLICT DO UPDATE SET cursor = max(cursor, excluded.cursor)"

absl::Status WriteDeletions(SqliteConnection& db, const Commit& commit) {
  for (const TombstoneRow& row : commit.tombstones) {
    PV_TRY(
        db.Run("INSERT INTO tombstones VALUES (?, ?, ?, ?4, ?5) ON CONFLICT (key_high, key_low) "
               "DO UPDATE SET bars = ?5, time_ms = ?4",
               row.key.high, row.key.low, row.game, row.time_ms, row.bars));
  }
  // A name is overwritten by as many zeros, which SQLite does in place. Deleting its row would move
  // its neighbours between pages, and leave copies of them behind.
  static constexpr std::array kErasure = {
      "UPDATE names SET text = zeroblob(length(CAST(text AS BLOB))) WHERE serial IN (SELECT "
      "id" ID_SERIAL " FROM session_rows WHERE player = ?1 UNION ALL SELECT ?1" ID_SERIAL ")",
      "DELETE FROM chunks WHERE session IN (SELECT id FROM session_rows WHERE player = ?)",
      "DELETE FROM session_labels WHERE session IN (SELECT id FROM session_rows WHERE player = ?)",
      "DELETE FROM shift_labels WHERE player = ?",
      "DELETE FROM session_rows WHERE player = ?",
      "DELETE FROM shift_rows WHERE player = ?",
      "DELETE FROM story_rows WHERE player = ?",
      "DELETE FROM player_rows WHERE id = ?"};
  for (const DropMark& mark : commit.drop_marks) {
    PV_TRY(db.Run("INSERT INTO drop_marks VALUES (?, ?, ?)" KEEP_HIGHER_MARK, mark.game,
                  static_cast<int>(mark.feed), mark.cursor));
  }
  for (const auto& [player, expired] : commit.erasures) {
    if (expired) {
      PV_TRY(
          db.Run("INSERT INTO drop_marks SELECT game, ?, version FROM shift_rows "
                 "WHERE player = ? AND test = 0" KEEP_HIGHER_MARK,
                 static_cast<int>(Feed::kShifts), player));
    }
    for (const char* statement : kErasure) PV_TRY(db.Run(statement, player));
  }
  for (const ChunkPurge& purge : commit.purges) {
    // The chunk that holds `end_seq` stays, unless the session has not got that far.
    PV_TRY(db.Run(
        "DELETE FROM chunks WHERE session = ?1 AND first_seq < CASE WHEN (SELECT next_seq FROM "
        "session_rows WHERE id = ?1) <= ?2 THEN ?2 + 1 ELSE (SELECT max(first_seq) FROM chunks "
        "WHERE session = ?1 AND first_seq <= ?2) END",
        purge.session, purge.end_seq));
  }
  for (const auto& [what, row] : commit.swept) {
    PV_TRY(row.data.empty()
               ? db.Run("DELETE FROM manifests WHERE game = ? AND cursor = ?", row.game, row.cursor)
               : db.Run("UPDATE manifests SET data = ?, swept = swept | ? WHERE game = ? AND "
                        "cursor = ?",
                        Blob{row.data}, static_cast<int>(what), row.game, row.cursor));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteCommit(SqliteConnection& db, const Commit& commit, const EraRow& era) {
  return db.Transact([&] {
    // Trimming first lets the new row reuse the freed pages.
    if (commit.trim_before != 0) {
      PV_TRY(db.Run("DELETE FROM journal WHERE position < ?", commit.trim_before));
    }
    PV_TRY(db.Run("INSERT INTO journal VALUES (?, ?)", commit.position, Blob{commit.journal}));
    PV_TRY(WriteRecords(db, commit));
    PV_TRY(WriteCheckpoint(db, commit));
    PV_TRY(WriteNumbered(db, commit, era));
    PV_TRY(MarkTestPlayers(db, commit));
    return WriteDeletions(db, commit);
  });
}

}  // namespace playvane
