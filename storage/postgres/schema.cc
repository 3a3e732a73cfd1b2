#include "storage/postgres/schema.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/try.h"
#include "storage/earlier_days.h"

namespace playvane {
namespace {

// The tables are SQLite's, with the partition in every key. Those without one are small, and
// every partition needs all of their rows.
constexpr const char* kPostgresFormat1 = R"sql(
IF to_regnamespace('playvane') IS NULL THEN CREATE SCHEMA playvane; END IF;

CREATE TABLE layout (format integer NOT NULL, partitions integer NOT NULL, secret bytea NOT NULL);

CREATE TABLE servers (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, address text NOT NULL,
  certificate bytea NOT NULL, token bytea NOT NULL, leaving boolean NOT NULL DEFAULT false,
  expires timestamptz NOT NULL);

-- A lease lasts for as long as its owner's row in `servers`. Renewing it there never waits for a
-- commit, which holds this row.
CREATE TABLE leases (
  partition integer PRIMARY KEY, owner bigint NOT NULL DEFAULT 0, epoch bigint NOT NULL DEFAULT 0);

CREATE TABLE games (game integer PRIMARY KEY, id bytea NOT NULL UNIQUE);

CREATE TABLE editions (
  game integer, number integer, record bytea NOT NULL, profile_version integer NOT NULL,
  PRIMARY KEY (game, number));

CREATE TABLE profiles (
  game integer, profile_version integer, profile bytea NOT NULL,
  PRIMARY KEY (game, profile_version));

CREATE TABLE symbols (
  game integer, number integer, kind integer NOT NULL, text bytea NOT NULL,
  PRIMARY KEY (game, number));

CREATE TABLE api_keys (
  hash bytea PRIMARY KEY, id bytea NOT NULL, record bytea NOT NULL,
  serial bigint GENERATED ALWAYS AS IDENTITY);

CREATE TABLE journal (
  partition integer, position bigint, data bytea NOT NULL, PRIMARY KEY (partition, position))
  WITH (toast_tuple_target = 8160, vacuum_truncate = false);

-- A deleted name keeps its row, with no text, so that its number is never used again. Autovacuum
-- then comes for the old version, and the planner's statistics never hold a copy.
CREATE TABLE names (partition integer, id bigint, text bytea, PRIMARY KEY (partition, id))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 0);
ALTER TABLE names ALTER text SET STATISTICS 0;

-- Room on each page lets a checkpoint rewrite a row without touching the indexes.
CREATE TABLE player_rows (
  partition integer, game integer NOT NULL, id bigint, key_high bigint NOT NULL,
  key_low bigint NOT NULL, journal_position bigint NOT NULL, action_count bigint NOT NULL,
  first_ms bigint NOT NULL, phase integer NOT NULL, favorite bytea NOT NULL, state bytea NOT NULL,
  PRIMARY KEY (partition, id)) WITH (fillfactor = 45, toast_tuple_target = 8160);
CREATE INDEX player_keys ON player_rows (key_high, partition);
CREATE INDEX players_by_phase ON player_rows (game, phase, first_ms, id);
CREATE INDEX players_by_favorite ON player_rows (game, favorite, phase, first_ms, id);

CREATE TABLE session_rows (
  partition integer, game integer NOT NULL, id bigint, player bigint NOT NULL, key bigint NOT NULL,
  status integer NOT NULL, phase integer NOT NULL, next_seq bigint NOT NULL,
  event_count bigint NOT NULL, action_count bigint NOT NULL, start_ms bigint NOT NULL,
  last_event_ms bigint NOT NULL, state bytea NOT NULL, PRIMARY KEY (id, partition))
  WITH (fillfactor = 50);
CREATE UNIQUE INDEX session_keys ON session_rows (player, key, partition);
CREATE INDEX sessions_by_state ON session_rows (game, status, phase, start_ms, id);
CREATE INDEX live_sessions ON session_rows (partition) WHERE status = 1;

CREATE TABLE chunks (
  session bigint, first_seq bigint, first_order bigint, partition integer, data bytea NOT NULL,
  PRIMARY KEY (partition, session, first_seq, first_order));

CREATE TABLE shift_rows (
  partition integer, number integer, player bigint, cursor bigint NOT NULL, version bigint NOT NULL,
  session bigint NOT NULL, seq bigint NOT NULL, action_index bigint NOT NULL,
  alarm_ms bigint NOT NULL, end_ms bigint NOT NULL, game integer NOT NULL, kind integer NOT NULL,
  outcome integer NOT NULL, distractions integer NOT NULL, location integer NOT NULL,
  from_type bytea NOT NULL, to_type bytea NOT NULL, evidence bytea NOT NULL,
  PRIMARY KEY (partition, player, number));
CREATE INDEX shifts_by_outcome ON shift_rows (game, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_origin ON shift_rows (game, from_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_destination ON shift_rows (game, to_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_version ON shift_rows (game, version);

CREATE TABLE story_rows (
  partition integer, number integer, player bigint, cursor bigint NOT NULL, end_ms bigint NOT NULL,
  game integer NOT NULL, data bytea NOT NULL, PRIMARY KEY (partition, player, number));
CREATE INDEX stories_by_time ON story_rows (game, end_ms, cursor);

CREATE TABLE session_labels (
  partition integer, label integer, session bigint, PRIMARY KEY (partition, session, label));

CREATE TABLE test_players (
  partition integer, test_player bigint, PRIMARY KEY (partition, test_player));

CREATE TABLE tombstones (
  partition integer, game integer NOT NULL, key_high bigint, key_low bigint,
  time_ms bigint NOT NULL, bars boolean NOT NULL, PRIMARY KEY (partition, key_high, key_low));

-- A total is the sum over partitions, so that no two servers write one row.
CREATE TABLE tallies (
  partition integer, game integer, kind integer, a integer, b integer, value float8 NOT NULL,
  PRIMARY KEY (game, kind, a, b, partition)) WITH (fillfactor = 50);

CREATE TABLE manifests (
  partition integer, game integer, cursor bigint, position bigint NOT NULL, time_ms bigint NOT NULL,
  swept integer NOT NULL DEFAULT 0, data bytea NOT NULL, PRIMARY KEY (game, cursor, partition));
CREATE INDEX manifests_by_age ON manifests (game, swept, time_ms);

-- These are packed already, and compressing them would be most of a commit's cost.
ALTER TABLE journal ALTER data SET STORAGE EXTERNAL, ALTER data SET STATISTICS 0;
ALTER TABLE player_rows ALTER state SET STORAGE EXTERNAL, ALTER state SET STATISTICS 0;
ALTER TABLE manifests ALTER data SET STORAGE EXTERNAL;
ALTER TABLE chunks ALTER data SET STATISTICS 0;

-- Fences a commit. The locks last until it ends, so a takeover's UPDATE waits for it, and one that
-- came first is seen here.
CREATE FUNCTION hold(partitions bigint[], epochs bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE held bigint;
BEGIN
  PERFORM FROM leases l JOIN unnest(partitions, epochs) h (partition, epoch)
    ON l.partition = h.partition AND l.epoch = h.epoch FOR SHARE OF l;
  GET DIAGNOSTICS held = ROW_COUNT;
  IF held < cardinality(partitions) THEN RAISE 'another server has taken over a partition'; END IF;
END $$;

-- Numbers what cursors follow. Numbers are drawn in one order and committed in another, so a commit
-- first announces a bound below its own, as a lock that everyone can see and nobody waits for. The
-- top byte, 80, tells these locks from other programs'.
CREATE SEQUENCE cursors;
PERFORM nextval('cursors');

CREATE FUNCTION announce() RETURNS void LANGUAGE sql AS
  'SELECT pg_advisory_xact_lock_shared(80::bigint << 56 | last_value) FROM cursors';

-- A number at or below which no row is still to come. It gives commits under way a moment to end.
CREATE FUNCTION settled() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  drawn bigint := (SELECT last_value FROM cursors);
  announced bigint;
BEGIN
  FOR attempt IN 1..100 LOOP
    SELECT min((classid::bigint & 16777215) << 32 | objid::bigint) INTO announced FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >> 24 = 80
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
    EXIT WHEN announced IS NULL OR announced >= drawn;
    PERFORM pg_sleep(0.002);
  END LOOP;
  RETURN least(drawn, announced);
END $$;

CREATE FUNCTION shown(name bytea) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE position('\x00' IN name) WHEN 0 THEN convert_from(name, 'UTF8')
                                       ELSE encode(name, 'escape') END $$;

CREATE VIEW players AS
SELECT shown(g.id) AS game, shown(n.text) AS player_id,
       (ARRAY['learning', 'watching', 'recovering'])[phase] AS phase,
       shown(favorite) AS favorite, action_count
FROM player_rows r JOIN games g USING (game)
JOIN names n ON (n.partition, n.id) = (r.partition, r.id);

CREATE VIEW sessions AS
SELECT shown(g.id) AS game, shown(p.text) AS player_id, shown(n.text) AS session_id,
       (ARRAY['live', 'ended', 'expired'])[status] AS status,
       (ARRAY['learning', 'watching', 'recovering'])[phase] AS phase,
       next_seq, event_count, action_count, to_timestamp(start_ms / 1000.0) AS start_time,
       to_timestamp(last_event_ms / 1000.0) AS last_event_time
FROM session_rows r JOIN games g USING (game)
JOIN names p ON (p.partition, p.id) = (r.partition, r.player)
JOIN names n ON (n.partition, n.id) = (r.partition, r.id);

CREATE VIEW shifts AS
SELECT shown(g.id) AS game, shown(p.text) AS player_id, shown(n.text) AS session_id, seq,
       action_index, (ARRAY['shift', 'unmet'])[kind] AS kind, shown(from_type) AS from_type,
       shown(to_type) AS to_type,
       (ARRAY['open', 'confirmed', 'dismissed', 'unresolved'])[outcome + 1] AS outcome,
       distractions, to_timestamp(alarm_ms / 1000.0) AS alarm_time,
       to_timestamp(nullif(end_ms, 0) / 1000.0) AS end_time
FROM shift_rows r JOIN games g USING (game)
JOIN names p ON (p.partition, p.id) = (r.partition, r.player)
JOIN names n ON (n.partition, n.id) = (r.partition, r.session);
)sql";

// The comments on SQLite's format 3 apply here too.
constexpr const char* kPostgresFormat2 = R"sql(
-- As in base/records.h.
CREATE FUNCTION partition_of(id bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS 'SELECT id >> 48';
-- A publication refuses to update a table that has no key.
ALTER TABLE layout ADD PRIMARY KEY (partitions);

-- An earlier release gives no value for this, and so cannot join.
ALTER TABLE servers ADD COLUMN format integer NOT NULL;

DROP INDEX players_by_phase, players_by_favorite, sessions_by_state, shifts_by_outcome,
  shifts_by_origin, shifts_by_destination, shifts_by_version, stories_by_time;
ALTER TABLE player_rows ADD COLUMN test integer NOT NULL DEFAULT 0,
  ADD COLUMN last_day integer NOT NULL DEFAULT 0, ADD COLUMN shift_day integer NOT NULL DEFAULT 0;
ALTER TABLE session_rows ADD COLUMN test integer NOT NULL DEFAULT 0;
ALTER TABLE shift_rows ADD COLUMN test integer NOT NULL DEFAULT 0,
  ADD COLUMN interruption integer NOT NULL DEFAULT 0,
  ADD COLUMN end_index bigint NOT NULL DEFAULT 0, ADD COLUMN seed bigint NOT NULL DEFAULT 0;
ALTER TABLE story_rows ADD COLUMN test integer NOT NULL DEFAULT 0;
UPDATE player_rows r SET test = 1 FROM test_players t
WHERE (r.partition, r.id) = (t.partition, test_player);
UPDATE session_rows SET test = 1 FROM test_players WHERE player = test_player;
UPDATE shift_rows r SET test = 1 FROM test_players t
WHERE (r.partition, r.player) = (t.partition, test_player);
UPDATE story_rows r SET test = 1 FROM test_players t
WHERE (r.partition, r.player) = (t.partition, test_player);
DROP TABLE test_players;
CREATE INDEX players_by_phase ON player_rows (game, test, phase, first_ms, id);
CREATE INDEX players_by_favorite ON player_rows (game, test, favorite, phase, first_ms, id);
CREATE INDEX sessions_by_state ON session_rows (game, test, status, phase, start_ms, id);
CREATE INDEX sessions_by_player ON session_rows (player, status, phase, start_ms, id);
CREATE INDEX shifts_by_outcome ON shift_rows (game, test, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_origin ON shift_rows (game, test, from_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_destination
ON shift_rows (game, test, to_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_player ON shift_rows (player, kind, outcome, alarm_ms, cursor);
CREATE INDEX shifts_by_version ON shift_rows (game, test, version);
CREATE INDEX stories_by_time ON story_rows (game, test, end_ms, cursor);
CREATE INDEX stories_by_player ON story_rows (player, end_ms, cursor);

CREATE TABLE shift_labels AS
SELECT partition, label, player, number, game, test, kind, outcome, from_type, to_type, alarm_ms,
       cursor
FROM shift_rows JOIN session_labels USING (partition, session);
ALTER TABLE shift_labels ADD PRIMARY KEY (player, number, label, partition),
  ALTER from_type SET NOT NULL, ALTER to_type SET NOT NULL;
CREATE INDEX shift_labels_by_outcome
ON shift_labels (game, label, test, kind, outcome, alarm_ms, cursor);
CREATE INDEX shift_labels_by_origin
ON shift_labels (game, label, test, from_type, kind, outcome, alarm_ms, cursor);
CREATE INDEX shift_labels_by_destination
ON shift_labels (game, label, test, to_type, kind, outcome, alarm_ms, cursor);

ALTER TABLE session_labels RENAME TO bare_labels;
CREATE TABLE session_labels AS
SELECT l.partition, session, label, game, test, status, phase, start_ms
FROM bare_labels l JOIN session_rows ON id = session;
DROP TABLE bare_labels;
ALTER TABLE session_labels ADD PRIMARY KEY (session, label, partition);
CREATE INDEX session_labels_by_state
ON session_labels (game, label, test, status, phase, start_ms, session);

ALTER TABLE tallies ADD COLUMN period integer NOT NULL DEFAULT 0, ALTER partition SET DEFAULT 0,
  DROP CONSTRAINT tallies_pkey, ADD PRIMARY KEY (game, kind, period, a, b, partition);
CREATE INDEX tallies_by_value ON tallies (game, kind, partition, value, a)
WHERE b = 0 AND period = 0;

-- A server writes the row of its first partition. Unlike the sequence, which a dump or a standby can
-- have ahead of its rows, `last_cursor` is committed with them. Partition 0's time is the one read.
CREATE TABLE progress (
  partition integer PRIMARY KEY, last_cursor bigint NOT NULL DEFAULT 0,
  trusted_time_ms bigint NOT NULL DEFAULT 0) WITH (fillfactor = 50);
INSERT INTO progress SELECT 0, last_value,
  (SELECT coalesce(max((SELECT max(time_ms) FROM manifests WHERE game = g.game AND swept = 0)), 0)
   FROM games g)
FROM cursors;

-- `origin` tells apart the runs of PostgreSQL, and the times that the schema has been loaded.
CREATE TABLE eras (id bigint PRIMARY KEY, after_cursor bigint NOT NULL, origin bytea UNIQUE);

CREATE TABLE drop_marks (
  partition integer, game integer, feed integer, cursor bigint NOT NULL,
  PRIMARY KEY (game, feed, partition));

CREATE TABLE open_manifests (
  partition integer, game integer, position bigint NOT NULL, data bytea NOT NULL,
  time_ms bigint NOT NULL, PRIMARY KEY (partition, game)) WITH (fillfactor = 20);

-- journal.h explains runs and marks. Each partition's earlier rows become a run under its number.
ALTER TABLE journal RENAME COLUMN partition TO run;
ALTER TABLE journal ALTER run TYPE bigint;
-- `first` saves a trim from walking over index entries that are dead already.
CREATE TABLE journal_runs (run bigint PRIMARY KEY, partitions bigint[] NOT NULL, first bigint NOT NULL)
  WITH (fillfactor = 20);
INSERT INTO journal_runs SELECT DISTINCT run, ARRAY[run], 0 FROM journal;
CREATE TABLE journal_marks (partition integer PRIMARY KEY, position bigint NOT NULL)
  WITH (fillfactor = 20);

-- For the runs that have any of these partitions. One that another server is trimming is left to it.
CREATE FUNCTION trim_journal(moved bigint[]) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = on SET enable_hashjoin = on AS $$
DECLARE
  r journal_runs;
  needed bigint;
BEGIN
  FOR r IN SELECT * FROM journal_runs WHERE partitions && moved FOR UPDATE SKIP LOCKED LOOP
    SELECT min(coalesce(position, 0)) INTO needed
    FROM unnest(r.partitions) p LEFT JOIN journal_marks ON partition = p;
    IF needed > r.first THEN PERFORM trim_run(r.run, r.first, needed); END IF;
  END LOOP;
END $$;
-- Statistics mostly show the journal to be nearly empty, which would have it scanned whole.
CREATE FUNCTION trim_run(id bigint, low bigint, past bigint) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off AS $$
BEGIN
  DELETE FROM journal WHERE run = id AND position >= low AND position < past;
  -- A run that goes on always has its last row.
  IF EXISTS (SELECT FROM journal WHERE run = id AND position >= past) THEN
    UPDATE journal_runs SET first = past WHERE run = id;
  ELSE
    DELETE FROM journal_runs WHERE run = id;
  END IF;
END $$;

-- Fences a commit, as before, but with locks that write nothing to the log. `epochs` has an item
-- for every partition, which is negative unless it is in `partitions`.
CREATE OR REPLACE FUNCTION hold(partitions bigint[], epochs bigint[]) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = on AS $$
BEGIN
  PERFORM count(pg_advisory_xact_lock_shared(1349277295, p::integer)) FROM unnest(partitions) p;
  IF (SELECT count(*) FROM leases WHERE epoch = epochs[partition + 1]) < cardinality(partitions) THEN
    RAISE 'another server has taken over a partition';
  END IF;
END $$;
CREATE FUNCTION await_holder() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(1349277295, OLD.partition);
  RETURN NEW;
END $$;
CREATE TRIGGER await_holder BEFORE UPDATE ON leases FOR EACH ROW EXECUTE FUNCTION await_holder();
)sql";

constexpr int64_t kLatestFormat = 2;

// Takes the schema from `format` to the next. Released ones never change.
const char* PostgresMigration(int64_t format) {
  const auto block = [](const auto&... parts) {
    return absl::StrCat("DO $format$ BEGIN", parts..., "END $format$");
  };
  static const std::array<std::string, kLatestFormat> statements = {
      block(kPostgresFormat1), block(kPostgresFormat2, kTallyEarlierDays)};
  return statements.at(format).c_str();
}

absl::Status ReadLayout(PostgresConnection& db, int64_t& format, Layout& layout) {
  db.Queue("SELECT format, partitions, secret FROM layout");
  return db.Finish([&](PostgresRow& row) {
    row.Read(format, layout.partitions);
    std::ranges::copy(row.Bytes().substr(0, layout.secret.size()), layout.secret.begin());
  });
}

// Makes sure that no server of an earlier format writes again, before or after this transaction.
absl::Status ShutOutEarlierServers(PostgresConnection& db, int64_t format) {
  std::vector<std::string> addresses;
  const auto refuse_any = [&] {
    db.Queue("SELECT address FROM servers WHERE expires >= clock_timestamp() ORDER BY id");
    PV_TRY(db.Finish([&](PostgresRow& row) { row.Read(addresses.emplace_back()); }));
    if (addresses.empty()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrCat("it has format version ", format,
                     ", and cannot be upgraded while a server of an earlier release holds a lease. "
                     "Stop every one first: ",
                     absl::StrJoin(addresses, ", ")));
  };
  // First without the lock, which would hold up their renewals.
  PV_TRY(refuse_any());
  db.Queue("LOCK TABLE servers");
  PV_TRY(refuse_any());
  // One that is only frozen then finds itself struck off, and its commits fenced.
  db.Queue("DELETE FROM servers");
  db.Queue("UPDATE leases SET owner = 0, epoch = epoch + 1");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PostgresSchema> BeginPostgresSchema(PostgresConnection& db, uint32_t partitions) {
  PV_TRY(CheckPartitionCount(partitions));
  PostgresSchema schema;
  db.Queue("BEGIN");
  db.Queue("SET LOCAL lock_timeout = 0");
  db.Queue("SELECT pg_advisory_xact_lock(1349277294, 0)");
  // Not to_regclass, whose cache can predate the wait for the lock.
  db.Queue(
      "SELECT count(*) = 0 FROM pg_tables WHERE schemaname = 'playvane' AND tablename = 'layout'");
  PV_TRY(db.Finish([&](PostgresRow& row) { row.Read(schema.created); }));

  int64_t format = 0;
  if (!schema.created) PV_TRY(ReadLayout(db, format, schema.layout));
  if (format > kLatestFormat) return LaterFormat(format, kLatestFormat);
  if (format == kLatestFormat) return schema;

  if (!schema.created) PV_TRY(ShutOutEarlierServers(db, format));
  // A migration reads whole tables, which the session's own settings rule out.
  for (const char* setting : {"seqscan", "hashjoin", "mergejoin"}) {
    db.Queue(absl::StrCat("SET LOCAL enable_", setting, " = on"));
  }
  for (; format < kLatestFormat; ++format) db.Queue(PostgresMigration(format));
  if (schema.created) {
    db.Queue("INSERT INTO layout VALUES (0, $1, uuid_send(gen_random_uuid()))", partitions);
    db.Queue("INSERT INTO leases SELECT generate_series(0, $1 - 1)", partitions);
  }
  db.Queue("UPDATE layout SET format = $1", format);
  PV_TRY(db.Finish());
  PV_TRY(ReadLayout(db, format, schema.layout));
  return schema;
}

absl::StatusOr<Layout> CurrentPostgresLayout(PostgresConnection& db) {
  int64_t format = 0;
  Layout layout;
  PV_TRY(ReadLayout(db, format, layout));
  if (format != kLatestFormat) return LaterFormat(format, kLatestFormat);
  return layout;
}

}  // namespace playvane
