#include "storage/sqlite/schema.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "storage/earlier_days.h"
#include "storage/store.h"

namespace playvane {
namespace {

constexpr int64_t kApplicationId = 0x506c566e;  // "PlVn"
constexpr int64_t kIncrementalVacuum = 2;

// An id's low 48 bits, `id & 0xffffffffffff`, are its row in `names`.
constexpr const char* kFormat1 = R"sql(
CREATE TABLE layout (partitions INTEGER NOT NULL, secret BLOB NOT NULL);

CREATE TABLE journal (position INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- Only ever appended to, and never indexed, so that each raw id stands once in the file.
CREATE TABLE names (serial INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE games (game INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);

CREATE TABLE editions (
  game INTEGER NOT NULL, number INTEGER NOT NULL, record BLOB NOT NULL,
  profile_version INTEGER NOT NULL, PRIMARY KEY (game, number));

CREATE TABLE profiles (
  game INTEGER NOT NULL, profile_version INTEGER NOT NULL, profile BLOB NOT NULL,
  PRIMARY KEY (game, profile_version));

CREATE TABLE symbols (
  game INTEGER NOT NULL, number INTEGER NOT NULL, kind INTEGER NOT NULL, text TEXT NOT NULL,
  PRIMARY KEY (game, number)) WITHOUT ROWID;

CREATE TABLE player_rows (
  id INTEGER PRIMARY KEY, game INTEGER NOT NULL, key_high INTEGER NOT NULL,
  key_low INTEGER NOT NULL, journal_position INTEGER NOT NULL, phase INTEGER NOT NULL,
  action_count INTEGER NOT NULL, favorite TEXT NOT NULL, first_ms INTEGER NOT NULL,
  state BLOB NOT NULL);
CREATE INDEX player_keys ON player_rows (key_high);
CREATE INDEX players_by_phase ON player_rows (game, phase, first_ms);
CREATE INDEX players_by_favorite ON player_rows (game, favorite, phase, first_ms);

CREATE TABLE session_rows (
  id INTEGER PRIMARY KEY, player INTEGER NOT NULL, game INTEGER NOT NULL, key INTEGER NOT NULL,
  status INTEGER NOT NULL, phase INTEGER NOT NULL, next_seq INTEGER NOT NULL,
  event_count INTEGER NOT NULL, action_count INTEGER NOT NULL, start_ms INTEGER NOT NULL,
  last_event_ms INTEGER NOT NULL, state BLOB NOT NULL);
CREATE UNIQUE INDEX session_keys ON session_rows (player, key);
CREATE INDEX sessions_by_state ON session_rows (game, status, phase, start_ms);

CREATE TABLE chunks (
  session INTEGER NOT NULL, first_seq INTEGER NOT NULL, first_order INTEGER NOT NULL,
  data BLOB NOT NULL, PRIMARY KEY (session, first_seq, first_order)) WITHOUT ROWID;

CREATE TABLE shift_rows (
  cursor INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER NOT NULL, number INTEGER NOT NULL,
  game INTEGER NOT NULL, session INTEGER NOT NULL, seq INTEGER NOT NULL,
  action_index INTEGER NOT NULL, alarm_ms INTEGER NOT NULL, from_type TEXT NOT NULL,
  outcome INTEGER NOT NULL, to_type TEXT NOT NULL, distractions INTEGER NOT NULL,
  end_ms INTEGER NOT NULL, kind INTEGER NOT NULL, location INTEGER NOT NULL,
  evidence BLOB NOT NULL, version INTEGER NOT NULL, UNIQUE (player, number));
CREATE INDEX shifts_by_outcome ON shift_rows (game, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_origin ON shift_rows (game, from_type, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_destination ON shift_rows (game, to_type, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_version ON shift_rows (game, version);

CREATE TABLE tallies (
  game INTEGER NOT NULL, kind INTEGER NOT NULL, a INTEGER NOT NULL, b INTEGER NOT NULL,
  value REAL NOT NULL, PRIMARY KEY (game, kind, a, b)) WITHOUT ROWID;

CREATE TABLE manifests (
  game INTEGER NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL,
  PRIMARY KEY (game, position));

CREATE VIEW players AS
SELECT g.id AS game, n.text AS player_id,
       CASE phase WHEN 1 THEN 'learning' WHEN 2 THEN 'watching' ELSE 'recovering' END AS phase,
       favorite, action_count
FROM player_rows p JOIN games g USING (game) JOIN names n ON n.serial = p.id & 0xffffffffffff;

CREATE VIEW sessions AS
SELECT g.id AS game, p.text AS player_id, n.text AS session_id,
       CASE status WHEN 1 THEN 'live' WHEN 2 THEN 'ended' ELSE 'expired' END AS status,
       CASE phase WHEN 1 THEN 'learning' WHEN 2 THEN 'watching' ELSE 'recovering' END AS phase,
       next_seq, event_count, action_count,
       strftime('%Y-%m-%dT%H:%M:%fZ', start_ms / 1000.0, 'unixepoch') AS start_time,
       strftime('%Y-%m-%dT%H:%M:%fZ', last_event_ms / 1000.0, 'unixepoch') AS last_event_time
FROM session_rows s JOIN games g USING (game)
JOIN names p ON p.serial = s.player & 0xffffffffffff
JOIN names n ON n.serial = s.id & 0xffffffffffff;

CREATE VIEW shifts AS
SELECT g.id AS game, p.text AS player_id, n.text AS session_id, seq, action_index,
       CASE kind WHEN 1 THEN 'shift' ELSE 'unmet' END AS kind, from_type, to_type,
       CASE outcome WHEN 0 THEN 'open' WHEN 1 THEN 'confirmed' WHEN 2 THEN 'dismissed'
                    ELSE 'unresolved' END AS outcome,
       distractions,
       strftime('%Y-%m-%dT%H:%M:%fZ', alarm_ms / 1000.0, 'unixepoch') AS alarm_time,
       strftime('%Y-%m-%dT%H:%M:%fZ', nullif(end_ms, 0) / 1000.0, 'unixepoch') AS end_time
FROM shift_rows s JOIN games g USING (game)
JOIN names p ON p.serial = s.player & 0xffffffffffff
JOIN names n ON n.serial = s.session & 0xffffffffffff;
)sql";

constexpr const char* kFormat2 = R"sql(
CREATE TABLE story_rows (
  cursor INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER NOT NULL, number INTEGER NOT NULL,
  game INTEGER NOT NULL, end_ms INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (player, number));
CREATE INDEX stories_by_time ON story_rows (game, end_ms);

CREATE TABLE session_labels (
  session INTEGER NOT NULL, label INTEGER NOT NULL, PRIMARY KEY (session, label)) WITHOUT ROWID;

CREATE TABLE test_players (test_player INTEGER PRIMARY KEY);

CREATE TABLE api_keys (id TEXT NOT NULL UNIQUE, hash BLOB NOT NULL, record BLOB NOT NULL);

CREATE TABLE tombstones (
  key_high INTEGER NOT NULL, key_low INTEGER NOT NULL, game INTEGER NOT NULL,
  time_ms INTEGER NOT NULL, bars INTEGER NOT NULL, PRIMARY KEY (key_high, key_low)) WITHOUT ROWID;

-- Kept apart from the shifts, so that deleting the latest does not let its version repeat.
ALTER TABLE games ADD COLUMN shift_version INTEGER NOT NULL DEFAULT 0;
UPDATE games SET shift_version =
  (SELECT coalesce(max(version), 0) FROM shift_rows WHERE game = games.game);

-- Format 1 did not date its manifests, so retention counts their age from the migration.
ALTER TABLE manifests ADD COLUMN time_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE manifests ADD COLUMN swept INTEGER NOT NULL DEFAULT 0;
UPDATE manifests SET time_ms = unixepoch() * 1000;
CREATE INDEX manifests_by_age ON manifests (game, swept, time_ms);
)sql";

constexpr const char* kFormat3 = R"sql(
-- Every list reads index ranges that hold only the rows it wants, so each row says whether it is a
-- test player's.
DROP INDEX players_by_phase;
DROP INDEX players_by_favorite;
DROP INDEX sessions_by_state;
DROP INDEX shifts_by_outcome;
DROP INDEX shifts_by_origin;
DROP INDEX shifts_by_destination;
DROP INDEX shifts_by_version;
DROP INDEX stories_by_time;
ALTER TABLE player_rows ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
ALTER TABLE session_rows ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shift_rows ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shift_rows ADD COLUMN interruption INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shift_rows ADD COLUMN end_index INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shift_rows ADD COLUMN seed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE player_rows ADD COLUMN last_day INTEGER NOT NULL DEFAULT 0;
ALTER TABLE player_rows ADD COLUMN shift_day INTEGER NOT NULL DEFAULT 0;
ALTER TABLE story_rows ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
UPDATE player_rows SET test = 1 WHERE id IN test_players;
UPDATE session_rows SET test = 1 WHERE player IN test_players;
UPDATE shift_rows SET test = 1 WHERE player IN test_players;
UPDATE story_rows SET test = 1 WHERE player IN test_players;
DROP TABLE test_players;
CREATE INDEX players_by_phase ON player_rows (game, test, phase, first_ms);
CREATE INDEX players_by_favorite ON player_rows (game, test, favorite, phase, first_ms);
CREATE INDEX sessions_by_state ON session_rows (game, test, status, phase, start_ms);
CREATE INDEX sessions_by_player ON session_rows (player, status, phase, start_ms);
CREATE INDEX shifts_by_outcome ON shift_rows (game, test, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_origin ON shift_rows (game, test, from_type, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_destination ON shift_rows (game, test, to_type, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_player ON shift_rows (player, kind, outcome, alarm_ms);
CREATE INDEX shifts_by_version ON shift_rows (game, test, version);
CREATE INDEX stories_by_time ON story_rows (game, test, end_ms);
CREATE INDEX stories_by_player ON story_rows (player, end_ms);

-- These two copy, for each label of a shift or a session, the columns that lists go by.
CREATE TABLE shift_labels (
  label INTEGER NOT NULL, player INTEGER NOT NULL, number INTEGER NOT NULL, game INTEGER NOT NULL,
  test INTEGER NOT NULL, kind INTEGER NOT NULL, outcome INTEGER NOT NULL, from_type TEXT NOT NULL,
  to_type TEXT NOT NULL, alarm_ms INTEGER NOT NULL, cursor INTEGER NOT NULL,
  PRIMARY KEY (player, number, label)) WITHOUT ROWID;
INSERT INTO shift_labels
SELECT label, player, number, game, test, kind, outcome, from_type, to_type, alarm_ms, cursor
FROM shift_rows CROSS JOIN session_labels USING (session);
CREATE INDEX shift_labels_by_outcome
ON shift_labels (game, label, test, kind, outcome, alarm_ms, cursor);
CREATE INDEX shift_labels_by_origin
ON shift_labels (game, label, test, from_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shift_labels_by_destination
ON shift_labels (game, label, test, to_type, kind, outcome, alarm_ms, cursor);

ALTER TABLE session_labels RENAME TO bare_labels;
CREATE TABLE session_labels (
  session INTEGER NOT NULL, label INTEGER NOT NULL, game INTEGER NOT NULL, test INTEGER NOT NULL,
  status INTEGER NOT NULL, phase INTEGER NOT NULL, start_ms INTEGER NOT NULL,
  PRIMARY KEY (session, label)) WITHOUT ROWID;
INSERT INTO session_labels SELECT session, label, game, test, status, phase, start_ms
FROM bare_labels CROSS JOIN session_rows ON id = session;
DROP TABLE bare_labels;
CREATE INDEX session_labels_by_state
ON session_labels (game, label, test, status, phase, start_ms, session);

ALTER TABLE tallies RENAME TO undated_tallies;
CREATE TABLE tallies (
  game INTEGER NOT NULL, kind INTEGER NOT NULL, period INTEGER NOT NULL, a INTEGER NOT NULL,
  b INTEGER NOT NULL, value REAL NOT NULL, PRIMARY KEY (game, kind, period, a, b)) WITHOUT ROWID;
INSERT INTO tallies SELECT game, kind, 0, a, b, value FROM undated_tallies;
DROP TABLE undated_tallies;
CREATE INDEX tallies_by_value ON tallies (game, kind, value, a) WHERE b = 0 AND period = 0;
-- Rows in order of arrival, and a small index. As one tree in order of session, each new row took
-- several pages' writing, and more as the table grew.
ALTER TABLE chunks RENAME TO sorted_chunks;
CREATE TABLE chunks (
  session INTEGER NOT NULL, first_seq INTEGER NOT NULL, first_order INTEGER NOT NULL,
  data BLOB NOT NULL, PRIMARY KEY (session, first_seq, first_order));
INSERT INTO chunks SELECT * FROM sorted_chunks;
DROP TABLE sorted_chunks;

DROP VIEW players;
CREATE VIEW players AS
SELECT g.id AS game, n.text AS player_id,
       CASE phase WHEN 1 THEN 'learning' WHEN 2 THEN 'watching' ELSE 'recovering' END AS phase,
       favorite, action_count
FROM player_rows p JOIN games g USING (game) JOIN names n ON n.serial = p.id & 0xffffffffffff
WHERE p.phase != 0;

-- One row. `last_cursor` numbers manifests and versions of shifts.
CREATE TABLE progress (last_cursor INTEGER NOT NULL, trusted_time_ms INTEGER NOT NULL);
INSERT INTO progress SELECT
  max((SELECT coalesce(max(position), 0) FROM journal),
      (SELECT coalesce(max(shift_version), 0) FROM games)),
  (SELECT coalesce(max((SELECT max(time_ms) FROM manifests WHERE game = g.game AND swept = 0)), 0)
   FROM games g);
ALTER TABLE games DROP COLUMN shift_version;

CREATE TABLE eras (id INTEGER PRIMARY KEY, after_cursor INTEGER NOT NULL);

CREATE TABLE drop_marks (
  game INTEGER NOT NULL, feed INTEGER NOT NULL, cursor INTEGER NOT NULL,
  PRIMARY KEY (game, feed)) WITHOUT ROWID;

ALTER TABLE manifests RENAME COLUMN position TO cursor;
ALTER TABLE manifests ADD COLUMN position INTEGER;

CREATE TABLE open_manifests (
  partition INTEGER NOT NULL, game INTEGER NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL,
  time_ms INTEGER NOT NULL, PRIMARY KEY (partition, game)) WITHOUT ROWID;

-- Dropped to make room for a damaged table's replacement. SQLite keeps the roots of tables and
-- indexes at the start of the file, and cannot move a damaged page out of their way. Keep it last.
CREATE TABLE spare_pages (a UNIQUE, b UNIQUE, c UNIQUE, d UNIQUE, e UNIQUE, f UNIQUE, g UNIQUE);
)sql";

}  // namespace

absl::Span<const char* const> SqliteMigrations() {
  static const std::string format3 = absl::StrCat(kFormat3, kTallyEarlierDays);
  static const std::array migrations = {kFormat1, kFormat2, format3.c_str()};
  return migrations;
}

absl::Status MigrateSqlite(SqliteConnection& db, absl::Span<const char* const> migrations) {
  PV_ASSIGN(const int64_t application, db.Scalar("PRAGMA application_id"));
  PV_ASSIGN(const int64_t objects, db.Scalar("SELECT count(*) FROM sqlite_schema"));
  PV_ASSIGN(int64_t version, db.Scalar("PRAGMA user_version"));
  if (application != kApplicationId && (application != 0 || objects != 0 || version != 0)) {
    return absl::FailedPreconditionError("it is not a Playvane database");
  }
  const auto latest = static_cast<int64_t>(migrations.size());
  if (version > latest || version < 0) return LaterFormat(version, latest);
  // Only a rebuild turns this on. It also clears the stray copies of ids that format 1 left in the
  // unused parts of pages.
  PV_ASSIGN(const int64_t vacuum_mode, db.Scalar("PRAGMA auto_vacuum"));
  if (vacuum_mode != kIncrementalVacuum) {
    PV_TRY(db.Script("PRAGMA auto_vacuum = INCREMENTAL; VACUUM"));
  }
  if (version == latest) return absl::OkStatus();
  for (; version < latest; ++version) {
    PV_TRY(db.Transact([&] {
      return db.Script(absl::StrCat(migrations[version], "; PRAGMA application_id = ",
                                    kApplicationId, "; PRAGMA user_version = ", version + 1));
    }));
  }
  // Otherwise the next deletion would hold up commits while it gave up the old tables' pages.
  return db.Script("PRAGMA incremental_vacuum");
}

}  // namespace playvane
