#include "storage/postgres/commit.h"

#include <map>
#include <tuple>
#include <utility>

#include "storage/sql_rows.h"

namespace playvane {
namespace {

// Queues `sql` with an array for each of `fields`, unless there are no rows.
template <typename Rows, typename... Fields>
void QueueEach(PostgresConnection& db, const Rows& rows, const char* sql, Fields... fields) {
  if (!rows.empty()) db.Queue(sql, ArrayOf(rows, fields)...);
}

constexpr auto kKeyHigh = [](const auto& row) { return row.key.high; };
constexpr auto kKeyLow = [](const auto& row) { return row.key.low; };

// A statement may write a row only once. Keeps the last of the rows that share a key, in order.
template <typename Row, typename Key, typename Merge>
std::vector<Row> LastOfEach(const std::vector<Row>& rows, Key key, Merge merge) {
  std::map<std::invoke_result_t<Key, const Row&>, std::pair<size_t, size_t>> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    places.try_emplace(key(rows[i]), i, i).first->second.second = i;
  }
  std::vector<Row> kept;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [first, last] = places.at(key(rows[i]));
    if (i == last) kept.push_back(merge(rows[first], rows[last]));
  }
  return kept;
}

void QueueShifts(PostgresConnection& db, const std::vector<ShiftRow>& shifts) {
  using R = ShiftRow;
  const auto ended = [](R first, const R& last) {
    std::tie(first.outcome, first.to_type, first.distractions, first.end_ms, first.end_index) =
        std::tie(last.outcome, last.to_type, last.distractions, last.end_ms, last.end_index);
    first.interruption = last.interruption;
    return first;
  };
  QueueEach(
      db,
      LastOfEach(
          shifts, [](const R& r) { return std::pair(r.player, r.number); }, ended),
      "INSERT INTO shift_rows (partition, cursor, version, " SHIFT_COLUMNS
      ") SELECT partition_of(player), drawn, * FROM (SELECT nextval('cursors') AS drawn, * FROM "
      "unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, "
      "$19) r (player)) r "
      "ON CONFLICT (partition, player, number) DO UPDATE SET outcome = excluded.outcome, "
      "to_type = excluded.to_type, distractions = excluded.distractions, "
      "end_ms = excluded.end_ms, end_index = excluded.end_index, "
      "interruption = excluded.interruption, version = excluded.version",
      &R::player, &R::number, &R::game, &R::session, &R::seq, &R::action_index, &R::alarm_ms,
      &R::from_type, &R::outcome, &R::to_type, &R::distractions, &R::end_ms, &R::kind, &R::location,
      &R::evidence, &R::test, &R::end_index, &R::seed, &R::interruption);

  struct Labelled {
    Id player;
    uint32_t number;
    uint32_t label;
  };
  std::vector<Labelled> opened;
  std::vector<Labelled> closed;
  for (const ShiftRow& row : shifts) {
    if (row.outcome != 0) {
      closed.push_back({row.player, row.number, 0});
      continue;
    }
    for (const uint32_t label : row.labels) opened.push_back({row.player, row.number, label});
  }
  QueueEach(db, opened,
            "INSERT INTO shift_labels SELECT partition_of(p), label, r.* FROM unnest($1, $2, $3) "
            "k (p, n, label), LATERAL (SELECT " SHIFT_LABEL_COLUMNS
            " FROM shift_rows "
            "WHERE (partition, player, number) = (partition_of(p), p, n) OFFSET 0) r ON CONFLICT "
            "DO NOTHING",
            &Labelled::player, &Labelled::number, &Labelled::label);
  QueueEach(
      db, closed,
      "UPDATE shift_labels l SET (outcome, to_type) = (SELECT outcome, to_type FROM shift_rows "
      "WHERE (partition, player, number) = (l.partition, l.player, l.number)) "
      "FROM unnest($1, $2) k (p, n) WHERE l.player = p AND l.number = n",
      &Labelled::player, &Labelled::number);
}

// The partition under which a server keeps what belongs to none in particular.
uint32_t HomePartition(const Commit& commit) {
  return commit.sections.empty() ? 0 : commit.sections.front().partition;
}

void QueueRecords(PostgresConnection& db, const Commit& commit) {
  std::vector<NameRow> names = commit.names;
  std::erase_if(names, std::mem_fn(&NameRow::deferred));
  QueueEach(db, names,
            "INSERT INTO names SELECT partition_of(id), * FROM unnest($1, $2) r (id, text)",
            &NameRow::id, &NameRow::text);
  if (commit.trusted_time_ms != 0 && !commit.sections.empty() && HomePartition(commit) == 0) {
    db.Queue("UPDATE progress SET trusted_time_ms = $1 WHERE partition = 0",
             commit.trusted_time_ms);
  }
  // Servers that start together all add the key in --admin-key-file, and the first one's stays.
  for (const KeyRow& row : commit.keys) {
    db.Queue(
        "INSERT INTO api_keys (id, hash, record) VALUES ($1, $2, $3) "
        "ON CONFLICT (hash) DO UPDATE SET record = $3 WHERE api_keys.id = $1",
        row.id, row.hash, row.record);
  }
  const uint32_t home = HomePartition(commit);
  QueueEach(
      db, commit.tallies,
      "INSERT INTO tallies SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7) "
      "ON CONFLICT (game, kind, period, a, b, partition) DO UPDATE SET value = tallies.value + "
      "excluded.value",
      [home](const TallyRow& /*row*/) { return home; }, &TallyRow::game, &TallyRow::kind,
      &TallyRow::a, &TallyRow::b, &TallyRow::value, &TallyRow::period);
}

void QueueCheckpoint(PostgresConnection& db, const Commit& commit) {
  using P = PlayerRow;
  QueueEach(db, commit.players,
            "INSERT INTO player_rows (partition, " PLAYER_COLUMNS
            ") SELECT partition_of(id), * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
            "$11, $12, $13) r (id) "
            "ON CONFLICT (partition, id) DO UPDATE SET phase = excluded.phase, "
            "journal_position = excluded.journal_position, action_count = excluded.action_count, "
            "favorite = excluded.favorite, state = excluded.state, last_day = excluded.last_day, "
            "shift_day = excluded.shift_day",
            &P::id, &P::game, kKeyHigh, kKeyLow, &P::journal_position, &P::phase, &P::action_count,
            &P::favorite, &P::first_ms, &P::state, &P::test, &P::last_day, &P::shift_day);
  using S = SessionRow;
  QueueEach(db, commit.sessions,
            "INSERT INTO session_rows (partition, " SESSION_COLUMNS
            ") SELECT partition_of(id), * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
            "$11, $12, $13) "
            "r (id) ON CONFLICT (partition, id) DO UPDATE SET status = excluded.status, "
            "phase = excluded.phase, next_seq = excluded.next_seq, state = excluded.state, "
            "event_count = excluded.event_count, action_count = excluded.action_count, "
            "last_event_ms = excluded.last_event_ms",
            &S::id, &S::player, &S::game, &S::key, &S::status, &S::phase, &S::next_seq,
            &S::event_count, &S::action_count, &S::start_ms, &S::last_event_ms, &S::state,
            &S::test);
  using L = LabelRow;
  QueueEach(db, commit.labels,
            "INSERT INTO session_labels (partition, " LABEL_COLUMNS
            ") SELECT partition_of(session), * FROM unnest($1, $2, $3, $4, $5, $6, $7) r (session) "
            "ON CONFLICT (session, label, partition) DO UPDATE SET status = excluded.status, "
            "phase = excluded.phase",
            &L::session, &L::label, &L::game, &L::test, &L::status, &L::phase, &L::start_ms);
  using M = ManifestRow;
  QueueEach(db, commit.open_manifests,
            "INSERT INTO open_manifests SELECT * FROM unnest($1, $2, $3, $4, $5) "
            "ON CONFLICT (partition, game) DO UPDATE SET position = excluded.position, "
            "data = excluded.data, time_ms = excluded.time_ms",
            &M::partition, &M::game, &M::position, &M::data, &M::time_ms);
  QueueEach(
      db, commit.closed_manifests,
      "DELETE FROM open_manifests USING unnest($1, $2) k (p, g) WHERE partition = p AND game = g",
      &M::partition, &M::game);
  QueueEach(db, commit.chunks,
            "INSERT INTO chunks (partition, session, first_seq, first_order, data) "
            "SELECT partition_of(session), * FROM unnest($1, $2, $3, $4) r (session) ON CONFLICT "
            "(partition, session, first_seq, first_order) DO UPDATE SET data = excluded.data",
            &ChunkRow::session, &ChunkRow::first_seq, &ChunkRow::first_order, &ChunkRow::data);
}

// Late in the commit, because readers of cursors wait from here to its end.
void QueueNumbered(PostgresConnection& db, const Commit& commit) {
  const bool followed = !commit.shifts.empty() || !commit.closed_manifests.empty();
  if (followed) db.Queue("SELECT announce()");
  QueueEach(db, commit.withdrawn_shifts, R"sql(
WITH k AS (SELECT * FROM unnest($1, $2) k (p, n)),
l AS (DELETE FROM shift_labels USING k WHERE player = p AND number = n)
DELETE FROM shift_rows USING k WHERE (partition, player, number) = (partition_of(p), p, n))sql",
            &ShiftRow::player, &ShiftRow::number);
  QueueShifts(db, commit.shifts);
  QueueEach(db, commit.stories,
            "INSERT INTO story_rows (partition, cursor, " STORY_COLUMNS
            ") SELECT partition_of(player), nextval('cursors'), * FROM unnest($1, $2, $3, $4, $5, "
            "$6) r (player)",
            &StoryRow::player, &StoryRow::number, &StoryRow::game, &StoryRow::end_ms,
            &StoryRow::data, &StoryRow::test);
  QueueEach(db, commit.closed_manifests,
            "INSERT INTO manifests (cursor, partition, " MANIFEST_COLUMNS
            ") SELECT nextval('cursors'), * FROM unnest($1, $2, $3, $4, $5)",
            &ManifestRow::partition, &ManifestRow::game, &ManifestRow::position, &ManifestRow::data,
            &ManifestRow::time_ms);
  if (!followed) return;
  db.Queue(
      "INSERT INTO progress VALUES ($1, currval('cursors')) ON CONFLICT (partition) "
      "DO UPDATE SET last_cursor = excluded.last_cursor",
      HomePartition(commit));
}

void QueueTestMarks(PostgresConnection& db, const Commit& commit) {
  QueueEach(db, commit.test_players, R"sql(
WITH p AS (SELECT partition_of(id) AS partition, id FROM unnest($1) id),
s AS (UPDATE session_rows r SET test = 1 FROM p WHERE r.player = p.id RETURNING r.id),
l AS (UPDATE session_labels r SET test = 1 FROM s WHERE r.session = s.id),
h AS (UPDATE shift_rows r SET test = 1 FROM p WHERE r.player = p.id),
k AS (UPDATE shift_labels r SET test = 1 FROM p WHERE r.player = p.id),
y AS (UPDATE story_rows r SET test = 1 FROM p WHERE r.player = p.id)
UPDATE player_rows r SET test = 1 FROM p WHERE (r.partition, r.id) = (p.partition, p.id))sql",
            std::identity());
}

void QueueDropMarks(PostgresConnection& db, const Commit& commit) {
  std::vector<Id> expired;
  for (const Erasure& erasure : commit.erasures) {
    if (erasure.expired) expired.push_back(erasure.player);
  }
  if (expired.empty() && commit.drop_marks.empty()) return;
  db.Queue(
      "INSERT INTO drop_marks SELECT $6, game, feed, max(cursor) FROM ("
      "SELECT * FROM unnest($1, $2, $3) m (game, feed, cursor) UNION ALL "
      "SELECT r.* FROM unnest($4) p, LATERAL (SELECT game, $5, version FROM shift_rows "
      "WHERE player = p AND test = 0 OFFSET 0) r) m GROUP BY game, feed "
      "ON CONFLICT (game, feed, partition) DO UPDATE SET cursor = greatest(drop_marks.cursor, "
      "excluded.cursor)",
      ArrayOf(commit.drop_marks, &DropMark::game),
      ArrayOf(commit.drop_marks, [](const DropMark& mark) { return static_cast<int>(mark.feed); }),
      ArrayOf(commit.drop_marks, &DropMark::cursor), ArrayOf(expired),
      static_cast<int>(Feed::kShifts), HomePartition(commit));
}

void QueueDeletions(PostgresConnection& db, const Commit& commit, uint32_t partitions) {
  using T = TombstoneRow;
  QueueEach(
      db,
      LastOfEach(
          commit.tombstones, [](const T& row) { return std::pair(row.key.high, row.key.low); },
          [](const T& /*first*/, const T& last) { return last; }),
      "INSERT INTO tombstones SELECT a, b, c, d, e, bars = 1 FROM unnest($1, $2, $3, $4, $5, $6) "
      "r (a, b, c, d, e, bars) ON CONFLICT (partition, key_high, key_low) "
      "DO UPDATE SET bars = excluded.bars, time_ms = excluded.time_ms",
      [partitions](const T& row) { return row.key.Partition(partitions); }, &T::game, kKeyHigh,
      kKeyLow, &T::time_ms, &T::bars);
  QueueEach(db, commit.erasures, R"sql(
WITH p AS (SELECT partition_of(id) AS partition, id FROM unnest($1) id),
s AS (DELETE FROM session_rows r USING p WHERE r.player = p.id RETURNING r.partition, r.id),
c AS (DELETE FROM chunks r USING s WHERE (r.partition, r.session) = (s.partition, s.id)),
l AS (DELETE FROM session_labels r USING s WHERE r.session = s.id),
k AS (DELETE FROM shift_labels r USING p WHERE r.player = p.id),
h AS (DELETE FROM shift_rows r USING p WHERE (r.partition, r.player) = (p.partition, p.id)),
y AS (DELETE FROM story_rows r USING p WHERE (r.partition, r.player) = (p.partition, p.id)),
m AS (DELETE FROM player_rows r USING p WHERE (r.partition, r.id) = (p.partition, p.id))
UPDATE names r SET text = NULL FROM (TABLE p UNION ALL TABLE s) n
WHERE (r.partition, r.id) = (n.partition, n.id))sql",
            &Erasure::player);
  // The chunk that holds `end_seq` stays, unless the session has not got that far.
  QueueEach(db, commit.purges, R"sql(
DELETE FROM chunks c USING unnest($1, $2) p (id, end_seq)
WHERE (c.partition, c.session) = (partition_of(p.id), p.id) AND c.first_seq < CASE
  WHEN (SELECT next_seq FROM session_rows WHERE id = p.id) <= end_seq THEN end_seq + 1
  ELSE (SELECT first_seq FROM chunks
        WHERE (partition, session) = (partition_of(p.id), p.id) AND first_seq <= end_seq
        ORDER BY 1 DESC LIMIT 1) END)sql",
            &ChunkPurge::session, &ChunkPurge::end_seq);
  for (const auto& [what, row] : commit.swept) {
    if (row.data.empty()) {
      db.Queue("DELETE FROM manifests WHERE game = $1 AND cursor = $2", row.game, row.cursor);
    } else {
      db.Queue("UPDATE manifests SET data = $3, swept = swept | $4 WHERE game = $1 AND cursor = $2",
               row.game, row.cursor, row.data, static_cast<int>(what));
    }
  }
}

}  // namespace

void QueuePublished(PostgresConnection& db, const std::vector<SymbolRow>& symbols,
                    const std::vector<EditionRow>& editions) {
  QueueEach(db, symbols, "INSERT INTO symbols SELECT * FROM unnest($1, $2, $3, $4)",
            &SymbolRow::game, &SymbolRow::number, &SymbolRow::kind, &SymbolRow::text);
  for (const EditionRow& row : editions) {
    db.Queue(row.number == 1 ? "INSERT INTO games VALUES ($1, $2)"
                             : "UPDATE games SET id = $2 WHERE game = $1 AND id != $2",
             row.game, row.game_id);
    db.Queue("INSERT INTO editions VALUES ($1, $2, $3, $4)", row.game, row.number, row.record,
             row.profile_version);
    if (row.profile.empty()) continue;
    db.Queue("INSERT INTO profiles VALUES ($1, $2, $3)", row.game, row.profile_version,
             row.profile);
  }
}

void QueueRows(PostgresConnection& db, const Commit& commit, uint32_t partitions) {
  QueueRecords(db, commit);
  QueueCheckpoint(db, commit);
  QueueNumbered(db, commit);
  QueueTestMarks(db, commit);
  QueueDropMarks(db, commit);
  QueueDeletions(db, commit, partitions);
}

}  // namespace playvane
